// The paths over the field, with north up. A path is points of [time, east, north].

const DASHES = { truth: "", odometry: "dashed", GNSS: "dotted" };
const CANOPY_WIDTH_M = 0.5;
const SMALLEST_MAP_M = 8;

class FieldMap {
  constructor(figure) {
    Object.assign(this, dataOf(figure));
    dress(this.paths, (label) => DASHES[label]);
    // A run's first path is its most trustworthy.
    this.leading = this.paths.filter((it, index) => this.paths[index - 1]?.run !== it.run);
    [this.canvas, this.svg] = canvasIn(figure, () => this.draw());
    this.overlay = shape("g");
    figure.append(legend(this.paths));
    shared.onCursor.push((time) => this.point(time));
    this.listen();
  }

  /** The centre and the pixels per metre that show every path and mission. */
  fitted() {
    const planned = this.missions.flatMap(({ route, field, goal }) => [...route, ...field.flat(), ...(goal ? [goal] : [])]);
    const points = [...this.paths.flatMap((it) => it.points), ...planned.map((it) => [0, ...it])];
    const [east, north] = [1, 2].map((at) => extent(points.map((point) => point[at])));
    const scale = (pixels, [low, high]) => (0.84 * pixels) / Math.max(SMALLEST_MAP_M, high - low);
    const [x, y] = [east, north].map(([low, high]) => (low + high) / 2);
    return { x, y, scale: Math.min(scale(this.canvas.clientWidth, east), scale(this.canvas.clientHeight, north)) };
  }

  draw() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (!width || !height) return;
    const { x, y, scale } = this.view ?? this.fitted();
    const place = ([east, north]) => [width / 2 + (east - x) * scale, height / 2 - (north - y) * scale];
    this.on = (point) => place(point.slice(1));

    const step = roundStep(Math.max(width, height) / scale, 8);
    const around = (centre, pixels) => ticks(centre - pixels / 2 / scale, centre + pixels / 2 / scale, step);
    const meridians = around(x, width).map(([east, label]) => [place([east, 0])[0], label]).flatMap(([at, label]) =>
      [path("grid", `M${at} 0V${height}`), shape("text", { x: at + 3, y: height - 5 }, at > 30 && at < width - 40 ? label : "")]);
    const parallels = around(y, height).map(([north, label]) => [place([0, north])[1], label]).flatMap(([at, label]) =>
      [path("grid", `M0 ${at}H${width}`), shape("text", { x: 4, y: at - 4 }, at > 16 && at < height - 20 ? label : "")]);
    const doubted = this.leading.flatMap(({ run, points }) => runs[run].out_of_range.map(([from, to]) => {
      const within = points.filter(([time]) => time >= from && time <= to);
      const marked = [nearest(points, from), ...within].filter(Boolean);
      return path("doubted", marked.length ? `${through(marked.map(this.on))}h0` : "");
    }));
    const trace = ({ label, points }) => label === "GNSS"
      ? points.map((point) => `${through([this.on(point)])}h.01`).join("")
      : through(points.map(this.on));
    const lines = this.paths.toReversed().map((it) => path(it.look, trace(it)));
    const starts = this.leading.map((it) => this.dot(`start ${it.colour}`, it.points[0]));
    const hits = this.collisions.map((at) => path("hit", `${through([place(at)])}m-5-5l10 10m0-10l-10 10`));
    const bar = [
      path("scale", `M${width - 16} 22v5h${-step * scale}v-5`),
      shape("text", { x: width - 16 - (step * scale) / 2, y: 20, "text-anchor": "middle" }, `${Number(step.toPrecision(1))} m`),
    ];
    const field = this.field ? this.drawField(place, scale) : [];
    const missions = this.missions.flatMap((it) => this.drawMission(it, place, scale));
    this.svg.replaceChildren(...field, ...missions, ...meridians, ...parallels, ...doubted, ...lines, ...starts, ...hits, ...bar, this.overlay);
  }

  drawMission({ route, goal, field, keep_out }, place, scale) {
    const area = (name, rings) => path(name, rings.map((ring) => `${through(ring.map(place))}z`).join(""));
    const ring = (at) => shape("circle", { class: "goal", cx: at[0], cy: at[1], r: Math.max(7, goal[2] * scale) });
    const areas = [...(field.length ? [area("worked", field)] : []), ...keep_out.map((it) => area("keep-out", it))];
    return [...areas, ...(route.length ? [path("route", through(route.map(place)))] : []), ...(goal ? [ring(place(goal))] : [])];
  }

  drawField(place, scale) {
    const { regions, rows, obstacles } = this.field;
    const outline = ([east, north, length, width, angle]) => {
      if (width === undefined) {
        const radius = Math.max(1.1, length * scale);
        return `${through([place([east, north])])}m${-radius} 0a${radius} ${radius} 0 1 0 0-.01z`;
      }
      const [along, across] = [length, width].map((size) => Math.max(size, 2 / scale) / 2);
      const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
      const corner = ([a, b]) => place([east + a * along * cos - b * across * sin, north + a * along * sin + b * across * cos]);
      return `${through([[1, 1], [-1, 1], [-1, -1], [1, -1]].map(corner))}z`;
    };
    const canopy = path("row", rows.map((row) => through(row.map(place))).join(""));
    canopy.setAttribute("stroke-width", Math.max(2, CANOPY_WIDTH_M * scale));
    const soils = regions.filter((it) => it.outline.length > 2).map((it) =>
      shape("path", { class: "region", d: `${through(it.outline.map(place))}z` }, shape("title", {}, it.soil)));
    return [...soils, canopy, path("obstacle", obstacles.map(outline).join(""))];
  }

  dot(name, point) {
    const [cx, cy] = this.on(point);
    return shape("circle", { class: name, cx, cy, r: 5 });
  }

  point(time) {
    const here = (it) => [nearest(it.points, time)].filter(Boolean).map((at) => this.dot(`here ${it.colour}`, at));
    this.overlay.replaceChildren(...(time === undefined || !this.on ? [] : this.leading.flatMap(here)));
  }

  listen() {
    const change = (how) => { this.view = how(this.view ?? this.fitted()); this.draw(); };
    const zoom = (factor, [clientX, clientY]) => change(({ x, y, scale }) => {
      const box = this.canvas.getBoundingClientRect();
      const [right, down] = [clientX - box.left - box.width / 2, clientY - box.top - box.height / 2];
      const next = Math.min(2000, Math.max(1e-4, scale * factor));
      return { x: x + right / scale - right / next, y: y - down / scale + down / next, scale: next };
    });
    const touches = new Map();
    this.canvas.onpointerdown = (event) => {
      this.canvas.setPointerCapture(event.pointerId);
      touches.set(event.pointerId, [event.clientX, event.clientY]);
    };
    this.canvas.onpointerup = this.canvas.onpointercancel = (event) => touches.delete(event.pointerId);
    this.canvas.onpointermove = (event) => {
      const [from, to] = [touches.get(event.pointerId), [event.clientX, event.clientY]];
      if (!from) return;
      touches.set(event.pointerId, to);
      const other = [...touches.values()].find((place) => place !== to);
      const apart = ([x, y]) => Math.max(1, Math.hypot(x - other[0], y - other[1]));
      if (other) zoom(apart(to) / apart(from), other);
      else change(({ x, y, scale }) => ({ x: x - (to[0] - from[0]) / scale, y: y + (to[1] - from[1]) / scale, scale }));
    };
    this.canvas.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      zoom(Math.exp(-event.deltaY / 300), [event.clientX, event.clientY]);
    }, { passive: false });
    this.canvas.ondblclick = () => change(() => undefined);
  }
}

document.querySelectorAll(".map").forEach((figure) => new FieldMap(figure));
