
// The gauges, and the lidar from above.

const HISTORY_S = 20;
const LIDAR_RANGE_M = 8;
const LIDAR_RING_M = 2;

/** `[time, speed, yaw rate, slip]` over the last while. */
let recent = [];

const fixed = (value, decimals) =>
  Number.isFinite(value) ? (Number(value.toFixed(decimals)) || 0).toFixed(decimals).replace("-", "−") : "–";

/** A cleared canvas at the screen's resolution, with its size in CSS pixels. */
function surface(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return [pen, width, height];
}

function gauge(id, value, more) {
  byId(id).querySelector("b").textContent = value;
  byId(id).querySelector(".more").textContent = more;
}

function sparkline(id, column, leastRange) {
  const [pen, width, height] = surface(byId(id).querySelector("canvas"));
  const values = recent.map((row) => row[column] || 0);
  const [low, high] = [Math.min(0, ...values), Math.max(leastRange, ...values)];
  const x = (time) => width * (1 - (recent.at(-1)[0] - time) / HISTORY_S);
  const y = (value) => height - 2 - ((value - low) / (high - low)) * (height - 4);
  pen.fillStyle = "#29342e";
  pen.fillRect(0, y(0), width, 1);
  recent.forEach(([time], index) => pen.lineTo(x(time), y(values[index])));
  Object.assign(pen, { strokeStyle: "#63cf92", fillStyle: "#63cf9222", lineWidth: 1.5, lineJoin: "round" });
  pen.stroke();
  pen.lineTo(width, y(0));
  pen.lineTo(x(recent[0][0]), y(0));
  pen.fill();
}

function showGauges({ status, speed_mps, yaw_rate_radps, command, contacts, battery }) {
  const loaded = contacts.filter((contact) => contact.load_n > 0);
  const mean = (of) => loaded.reduce((sum, contact) => sum + of(contact), 0) / loaded.length;
  const slip = 100 * mean((contact) => Math.abs(contact.slip));
  const commanded = (value) => (Number.isFinite(value) ? `commanded ${fixed(value, 2)}` : "");
  const steered = Number.isFinite(command?.steering_angle_rad)
    && `steering ${fixed((command.steering_angle_rad * 180) / Math.PI, 0)}°`;
  gauge("speed", fixed(speed_mps, 2), commanded(command?.speed_mps));
  gauge("turn", fixed(yaw_rate_radps, 2), steered || commanded(command?.yaw_rate_radps));
  gauge("slip", fixed(slip, 1), loaded.length ? `sunk ${fixed(1e3 * mean((it) => it.sinkage_m), 1)} mm in ${loaded[0].soil}` : "");
  byId("slip").classList.toggle("doubted", contacts.some((contact) => !contact.valid));
  gauge("battery", fixed(100 * battery?.charge, 1),
    battery ? `${fixed(battery.voltage_v, 1)} V, ${fixed(battery.voltage_v * battery.current_a, 0)} W` : "");
  byId("battery").querySelector("meter").value = battery?.charge ?? 0;

  recent = recent.filter(([time]) => time < status.time_s && time > status.time_s - HISTORY_S);
  recent.push([status.time_s, speed_mps, yaw_rate_radps, slip]);
  sparkline("speed", 1, 0.6);
  sparkline("turn", 2, 0.2);
  sparkline("slip", 3, 10);
}

/** The sensor's x axis points up. A point's colour goes from brown through green to yellow with height. */
function drawLidar(base64) {
  const [pen, width, height] = surface(byId("lidar"));
  const scale = Math.min(width, height) / 2 / LIDAR_RANGE_M;
  pen.translate(width / 2, height / 2);
  pen.strokeStyle = "#29342e";
  for (let radius = LIDAR_RING_M; radius <= 2 * LIDAR_RANGE_M; radius += LIDAR_RING_M) {
    pen.beginPath();
    pen.arc(0, 0, radius * scale, 0, 2 * Math.PI);
    pen.stroke();
  }
  const centimetres = new Int16Array(Uint8Array.from(atob(base64), (it) => it.charCodeAt(0)).buffer);
  const colours = ["#7d6c4f", "#3f9d6b", "#63cf92", "#b5e365", "#f5e663"];
  const layers = colours.map(() => new Path2D());
  for (let at = 0; at < centimetres.length; at += 3) {
    const layer = layers[clamp(Math.floor((centimetres[at + 2] + 120) / 45), 0, colours.length - 1)];
    layer.rect((-centimetres[at + 1] * scale) / 100 - 0.7, (-centimetres[at] * scale) / 100 - 0.7, 1.4, 1.4);
  }
  layers.forEach((layer, index) => Object.assign(pen, { fillStyle: colours[index] }).fill(layer));
  Object.assign(pen, { fillStyle: "#fff" }).fill(new Path2D("M0-7L5 6 0 3-5 6z"));
}
