"use strict";
// Asks for one frame after another and shows it. Names only ever go into text nodes.

const RUNNING_PIXELS = 960 * 540;
const STILL_PIXELS = 1280 * 800;
const SHORTEST_FRAME_MS = 50;
const STILL_POLL_MS = 150;
const HIDDEN_POLL_MS = 1000;
/** A simulator that neither answers nor moves its clock for this long is stalled. */
const STALL_MS = 3000;

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const robot = () => Math.max(0, byId("robot").selectedIndex);

const eye = { chases: true, azimuth_rad: 0, elevation_rad: 0.3, distance_m: 4.5 };
/** The last frame. */
let latest;
/** When the simulator last answered, and when it was last paused or had gone on. */
let [answered, progressed] = [performance.now(), performance.now()];
/** Cuts short the wait for the next frame. */
let wake = () => {};

const sleep = (ms) => new Promise((done) => { wake = done; setTimeout(done, ms); });

async function call(path, body) {
  const response = await fetch(path, { method: "POST", body: JSON.stringify(body), keepalive: path === "drive" });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Calls without waiting. If the run has ended, the next frame finds that out. */
const tell = (path, body) => call(path, body).catch(() => {});

function pictureSize(mostPixels) {
  const sides = [byId("stage").clientWidth, byId("stage").clientHeight].map((side) => side * devicePixelRatio);
  const scale = Math.min(1, Math.sqrt(mostPixels / (sides[0] * sides[1])), 1920 / Math.max(...sides));
  return sides.map((side) => Math.round(side * scale));
}

/** A paused scene that has stopped changing is drawn once more, finely, and then not again. */
async function watch() {
  let [drawn, isFine] = ["", false];
  for (;;) {
    const [began, asked] = [performance.now(), robot()];
    const scene = JSON.stringify([eye, asked, pictureSize(STILL_PIXELS), latest?.status.time_s]);
    const isStill = latest?.status.is_paused === true && scene === drawn;
    const size = pictureSize(isStill ? STILL_PIXELS : RUNNING_PIXELS);
    const picture = isStill && isFine ? null : { eye, size, is_fine: isStill };
    [drawn, isFine] = [scene, isStill];
    try {
      const frame = await (document.hidden ? call("act", "stay") : call("frame", { robot: asked, picture, mission: knownMission() }));
      answered = performance.now();
      if (!frame || frame.status.is_paused || frame.status.time_s !== latest?.status.time_s) progressed = answered;
      latest = frame ?? latest;
    } catch {
      showEnded();
      [latest, drawn] = [undefined, ""];
    }
    if (latest) listRobots(latest.status.robots);
    // A frame of the robot that was chosen before is not shown.
    if (robot() !== asked) continue;
    if (latest) show(latest);
    const period = document.hidden || !latest ? HIDDEN_POLL_MS : picture ? SHORTEST_FRAME_MS : STILL_POLL_MS;
    await sleep(period - (performance.now() - began));
  }
}

function showEnded() {
  document.body.className = "ended";
  Object.assign(byId("state"), { className: "", textContent: "The run has ended" });
  byId("stall").textContent = "";
  for (const id of ["pause", "step", "reset"]) byId(id).disabled = true;
}

/** Runs on a timer too, since a stalled simulator may send no frame. */
function showState() {
  if (document.body.className === "ended") return;
  const [silent_ms, still_ms] = [answered, progressed].map((since) => performance.now() - since);
  const isStalled = still_ms > STALL_MS && !document.hidden;
  const { is_paused, is_driven } = latest?.status ?? {};
  const [className, textContent] = isStalled ? ["stalled", "Stalled"]
    : !latest ? ["", "Connecting"]
    : is_paused ? ["paused", "Paused"]
    : ["live", is_driven ? "Driving" : "Running"];
  if (byId("state").textContent !== textContent) Object.assign(byId("state"), { className, textContent });
  document.body.className = isStalled ? "stalled" : "";
  const cause = silent_ms > STALL_MS / 2 ? "The simulator has not answered" : "The simulator's clock has stood still";
  byId("stall").textContent = isStalled ? `${cause} for ${Math.floor(still_ms / 1000)} s` : "";
}

/** The address names the chosen robot, so the choice outlasts a reload and others' deletion. */
function listRobots(names) {
  const list = byId("robot");
  if (JSON.stringify([...list.options].map((option) => option.value)) === JSON.stringify(names)) return;
  list.replaceChildren(...names.map((name) => new Option(name, name, false, `#${name}` === location.hash)));
  list.hidden = names.length < 2;
}

function show(frame) {
  const { title, robots, time_s, is_paused, can_reset } = frame.status;
  document.body.className = "";
  document.title = `${title} · Headland`;
  byId("title").textContent = robots.length === 1 ? `${title} · ${robots[0]}` : title;
  byId("time").textContent = `${time_s.toFixed(1)} s`;
  showState();
  if (byId("pause").textContent !== (is_paused ? "Play" : "Pause")) byId("pause").textContent = is_paused ? "Play" : "Pause";
  byId("pause").disabled = byId("step").disabled = false;
  byId("reset").disabled = !can_reset;
  byId("reset").title = can_reset ? "" : "A run that is being recorded cannot be reset";

  byId("troubles").replaceChildren(...frame.troubles.map(({ level, name, message }) =>
    Object.assign(document.createElement("li"), { className: level, textContent: `${name} – ${message}` })));

  for (const [id, has] of Object.entries(frame.has)) byId(id).parentElement.hidden = !has;
  if (frame.pictures) {
    for (const id of ["scene", "colour", "depth"]) {
      if (frame.pictures[id]) byId(id).src = frame.pictures[id];
      else byId(id).removeAttribute("src");
    }
    drawLidar(frame.pictures.lidar ?? "");
  }
  showPlan(frame);
  showGauges(frame);
}

function setMode(chases) {
  // The eye stays where it is when it lets go of the robot, and goes behind it to chase.
  if (chases) eye.azimuth_rad = 0;
  else if (eye.chases) eye.azimuth_rad += latest?.heading_rad ?? 0;
  eye.chases = chases;
  byId("chase").ariaPressed = chases;
  byId("orbit").ariaPressed = !chases;
}

byId("chase").onclick = () => setMode(true);
byId("orbit").onclick = () => setMode(false);
byId("pause").onclick = () => tell("act", latest?.status.is_paused ? "resume" : "pause");
byId("step").onclick = () => tell("act", "step");
byId("reset").onclick = () => tell("act", "reset");
byId("robot").onchange = (event) => {
  history.replaceState(null, "", `#${event.target.value}`);
  wake();
};

// After a click the arrows and the space bar go back to driving. Used by keyboard, a control keeps them.
let isPointing = false;
addEventListener("pointerdown", () => { isPointing = true; });
addEventListener("keydown", () => { isPointing = false; });
addEventListener("change", (event) => isPointing && event.target.blur());
addEventListener("click", (event) => event.detail > 0 && event.target.closest("button")?.blur());

/** Where each finger, or the mouse, is down on the scene. */
const touches = new Map();
const zoom = (factor) => { eye.distance_m = clamp(eye.distance_m * factor, 1, 200); };

byId("scene").onpointerdown = (event) => {
  event.target.setPointerCapture(event.pointerId);
  touches.set(event.pointerId, [event.clientX, event.clientY]);
};
byId("scene").onpointerup = byId("scene").onpointercancel = (event) => touches.delete(event.pointerId);
byId("scene").onpointermove = (event) => {
  const [from, to] = [touches.get(event.pointerId), [event.clientX, event.clientY]];
  if (!from) return;
  touches.set(event.pointerId, to);
  const other = [...touches.values()].find((place) => place !== to);
  if (other) {
    const apart = ([x, y]) => Math.max(1, Math.hypot(x - other[0], y - other[1]));
    zoom(apart(from) / apart(to));
  } else {
    eye.azimuth_rad -= (to[0] - from[0]) * 0.006;
    eye.elevation_rad = clamp(eye.elevation_rad + (to[1] - from[1]) * 0.005, 0, 1.55);
  }
};
byId("stage").addEventListener("wheel", (event) => {
  event.preventDefault();
  // A touchpad's pinch comes as small turns of the wheel with Ctrl.
  zoom(Math.exp(event.deltaY / (event.ctrlKey ? 100 : 600)));
}, { passive: false });
document.addEventListener("visibilitychange", () => {
  answered = progressed = performance.now();
  wake();
});
addEventListener("DOMContentLoaded", () => {
  watch();
  setInterval(showState, HIDDEN_POLL_MS / 2);
});
