
// Keyboard and gamepad. The input is repeated while it is held, and the robot stops without it.

const REPEAT_MS = 100;
const DEAD_ZONE = 0.15;
const WAYS = {
  KeyW: "forward", ArrowUp: "forward", KeyS: "back", ArrowDown: "back",
  KeyA: "left", ArrowLeft: "left", KeyD: "right", ArrowRight: "right",
};

const held = new Set();
/** The gamepads whose stick has been seen at rest. Some devices have an axis that never is. */
const centred = new Set();
let hasFocus = document.hasFocus();
let isDriving = false;

function stick() {
  const past = (value = 0) => (Math.sign(value) * Math.max(0, Math.abs(value) - DEAD_ZONE)) / (1 - DEAD_ZONE);
  for (const pad of (navigator.getGamepads?.() ?? []).filter(Boolean)) {
    const [forward, left] = [-past(pad.axes[1]), -past(pad.axes[0])];
    if (!forward && !left) centred.add(pad.index);
    else if (centred.has(pad.index)) return [forward, left];
  }
  return [0, 0];
}

function drive() {
  const ways = new Set([...held].map((code) => WAYS[code]));
  for (const key of document.querySelectorAll("kbd")) key.classList.toggle("down", ways.has(key.dataset.way));
  const keys = [ways.has("forward") - ways.has("back"), ways.has("left") - ways.has("right")];
  const [forward, left] = !hasFocus || document.hidden ? [0, 0] : ways.size ? keys : stick();
  const wasDriving = isDriving;
  isDriving = Boolean(forward || left);
  if (isDriving || wasDriving) tell("drive", { robot: robot(), forward, left });
}

function letGo() {
  hasFocus = false;
  held.clear();
  drive();
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.tagName === "SELECT") return;
  const button = { Space: "pause", Period: "step" }[event.code];
  if (button || event.code in WAYS) event.preventDefault();
  if (event.repeat) return;
  hasFocus = true;
  if (button) byId(button).click();
  if (event.code in WAYS) held.add(event.code);
  drive();
});
addEventListener("keyup", (event) => {
  // macOS reports no release of a key that went up while Command was down.
  if (event.key === "Meta") held.clear();
  if (event.code === "Space") event.preventDefault();
  held.delete(event.code);
  drive();
});
addEventListener("focus", () => { hasFocus = true; });
for (const name of ["blur", "pagehide", "contextmenu"]) addEventListener(name, letGo);
addEventListener("pointerdown", (event) => { hasFocus ||= event.button === 0; });
setInterval(drive, REPEAT_MS);
