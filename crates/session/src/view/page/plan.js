
// The robot's mission from above, with its track and its distance from the route.

/** The track has a point for each so many metres, and no more than so many. */
const TRACK_STEP_M = 0.05;
const MOST_TRACK_POINTS = 20000;

/** The chosen robot's name, its mission, and the `[time, x, y]` at which it has been seen. */
let plan = { track: [] };

/** A mission is sent only until the page has it. */
const knownMission = () => plan.digest ?? null;

function showPlan({ status, mission, mission_digest, position_m: [x, y], heading_rad, cross_track_m }) {
  const name = status.robots[robot()];
  if (plan.name !== name || plan.track.at(-1)?.[0] > status.time_s) plan = { ...plan, name, track: [] };
  Object.assign(plan, { digest: mission_digest }, mission && { mission });
  const figure = byId("plan").parentElement;
  figure.hidden = !mission_digest;
  if (figure.hidden) return;
  const last = plan.track.at(-1);
  if (!last || Math.hypot(x - last[1], y - last[2]) > TRACK_STEP_M) plan.track.push([status.time_s, x, y]);
  if (plan.track.length > MOST_TRACK_POINTS) plan.track = plan.track.filter((_, index) => index % 2 === 0);
  const side = cross_track_m < 0 ? "right" : "left";
  byId("off").textContent = Number.isFinite(cross_track_m) ? `${fixed(100 * Math.abs(cross_track_m), 0)} cm ${side} of it` : "";
  drawPlan([x, y], heading_rad);
}

function drawPlan(at, heading_rad) {
  const [pen, width, height] = surface(byId("plan"));
  const { route, goal, field, keep_out } = plan.mission;
  const all = [at, ...route, ...field.flat(), ...(goal ? [-1, 1].map((side) => goal.at_m.map((it) => it + side * goal.tolerance_m)) : route.length ? [] : keep_out.flat(2))];
  const [low, high] = [Math.min, Math.max].map((end) => [0, 1].map((axis) => all.reduce((it, point) => end(it, point[axis]), at[axis])));
  const scale = Math.min((width - 24) / Math.max(4, high[0] - low[0]), (height - 56) / Math.max(4, high[1] - low[1]));
  const on = ([x, y]) => [width / 2 + (x - (low[0] + high[0]) / 2) * scale, height / 2 + 14 - (y - (low[1] + high[1]) / 2) * scale];
  const through = (lines) => new Path2D(lines.filter((it) => it.length).map((line) => `M${line.map(on).join("L")}`).join(""));
  const fill = (fillStyle, path) => Object.assign(pen, { fillStyle }).fill(path, "evenodd");
  const stroke = (strokeStyle, lineWidth, path) => Object.assign(pen, { strokeStyle, lineWidth, lineJoin: "round" }).stroke(path);
  fill("#26332b", through(field));
  keep_out.forEach((rings) => fill("#f2746b55", through(rings)));
  stroke("#6aa5f0", 1, through([route]));
  stroke("#63cf92", 2, through([[...plan.track.map((it) => it.slice(1)), at]]));
  if (goal) {
    const ring = new Path2D();
    ring.arc(...on(goal.at_m), Math.max(4, goal.tolerance_m * scale), 0, 2 * Math.PI);
    stroke("#f0b63c", 1.5, ring);
  }
  pen.translate(...on(at));
  pen.rotate(Math.PI / 2 - heading_rad);
  fill("#fff", new Path2D("M0-7L5 6 0 3-5 6z"));
}
