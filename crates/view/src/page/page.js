"use strict";
// Asks for one frame after another and shows it. Names only ever go into text nodes.

const RUNNING_PIXELS = 960 * 540;
const STILL_PIXELS = 1280 * 800;
const SHORTEST_FRAME_MS = 50;
const STILL_POLL_MS = 150;
const HIDDEN_POLL_MS = 1000;

const byId = (id) => document.getElementById(id);
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const robot = () => Math.max(0, byId("robot").selectedIndex);

const eye = { chases: true, azimuth_rad: 0, elevation_rad: 0.3, distance_m: 4.5 };
/** The last frame. */
let latest;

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
    const began = performance.now();
    const scene = JSON.stringify([eye, robot(), pictureSize(STILL_PIXELS), latest?.status.time_s]);
    const isStill = latest?.status.is_paused === true && scene === drawn;
    const size = pictureSize(isStill ? STILL_PIXELS : RUNNING_PIXELS);
    const picture = isStill && isFine ? null : { eye, size, is_fine: isStill };
    [drawn, isFine] = [scene, isStill];
    try {
      if (document.hidden) await call("act", "stay");
      else latest = await call("frame", { robot: robot(), picture });
    } catch {
      showEnded();
      [latest, drawn] = [undefined, ""];
    }
    if (latest) show(latest);
    const period = document.hidden || !latest ? HIDDEN_POLL_MS : picture ? SHORTEST_FRAME_MS : STILL_POLL_MS;
    await sleep(period - (performance.now() - began));
  }
}

function showEnded() {
  document.body.className = "ended";
  Object.assign(byId("state"), { className: "", textContent: "The run has ended" });
  for (const id of ["pause", "step", "reset"]) byId(id).disabled = true;
}

function show(frame) {
  const { title, robots, time_s, is_paused, can_reset, is_driven } = frame.status;
  document.body.className = "";
  document.title = `${title} · Headland`;
  byId("title").textContent = robots.length === 1 ? `${title} · ${robots[0]}` : title;
  byId("time").textContent = `${time_s.toFixed(1)} s`;
  byId("state").className = is_paused ? "paused" : "live";
  byId("state").textContent = is_paused ? "Paused" : is_driven ? "Driving" : "Running";
  if (byId("pause").textContent !== (is_paused ? "Play" : "Pause")) byId("pause").textContent = is_paused ? "Play" : "Pause";
  byId("pause").disabled = byId("step").disabled = false;
  byId("reset").disabled = !can_reset;
  byId("reset").title = can_reset ? "" : "A run that is being recorded cannot be reset";

  const list = byId("robot");
  if (JSON.stringify([...list.options].map((option) => option.value)) !== JSON.stringify(robots)) {
    list.replaceChildren(...robots.map((name) => new Option(name, name)));
  }
  list.hidden = robots.length < 2;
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
byId("robot").onchange = (event) => event.target.blur();
byId("scene").onpointerdown = (event) => event.target.setPointerCapture(event.pointerId);
byId("scene").onpointermove = (event) => {
  if (!event.buttons) return;
  eye.azimuth_rad -= event.movementX * 0.006;
  eye.elevation_rad = clamp(eye.elevation_rad + event.movementY * 0.005, 0, 1.55);
};
byId("stage").addEventListener("wheel", (event) => {
  event.preventDefault();
  eye.distance_m = clamp(eye.distance_m * Math.exp(event.deltaY / 600), 1, 200);
}, { passive: false });
addEventListener("DOMContentLoaded", watch);
