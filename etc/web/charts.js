// Charts, drawn by Chart.js in the colours of the style sheet.

import { failure, h } from "./dom.js";
import { amount, compact, dateTime, isoTime } from "./format.js";

/**
 * @typedef {object} Series
 * @property {string} label
 * @property {number} color which of the palette's
 * @property {boolean} [earlier] it is of the period to compare with
 * @property {(number | null)[]} values
 */

export const COLORS = 10;
const SHORTEST_DRAG = 8; // pixels

/** The lengths, in seconds, of buckets and of the steps between an axis's labels. */
export const STEPS = [1, 5, 15, 30, 60, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400,
	172800, 604800, 2419200, 7862400, 31449600];

/** @type {any} */
const { Chart } = globalThis;

/** @param {string} name */
const themed = name => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();

/** @param {Series} series */
const colorOf = series => themed(`series-${series.color % COLORS}`);

/** @param {number} color */
export const swatch = color => h("span", { class: `swatch series-${color % COLORS}` });

/** @param {Series[]} all */
export const legend = all => h("p", { class: "legend" }, all.map(series =>
	h("span", { class: "named" },
		series.earlier ? h("span", { class: "swatch earlier" }) : swatch(series.color),
		series.label)));

/** Free the charts that have left the page. */
export function sweepCharts() {
	for (const chart of Object.values(Chart?.instances ?? {}))
		if (!chart.canvas.isConnected)
			chart.destroy();
}

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () =>
	Object.values(Chart?.instances ?? {}).forEach(chart => chart.update()));

/** @param {object} ticks @param {boolean} lines */
const axis = (ticks, lines) => ({
	grid: { display: lines, color: () => themed("line"), drawBorder: false, drawTicks: false },
	ticks: { color: () => themed("muted"), padding: 8, maxRotation: 0, ...ticks },
});

/**
 * @param {string} label says what it shows, for a screen reader
 * @param {{type: string, data: object, x: object, tooltip: object, onClick?: Function}} chart
 */
function draw(label, { type, data, x, tooltip, onClick }) {
	if (!Chart)
		return failure("charts need Chart.js: install Debian's libjs-chart.js beside snuba-api");
	const canvas = h("canvas", { role: "img", "aria-label": label });
	const frame = h("div", { class: "chart" }, canvas);
	const y = { ...axis({ callback: compact, maxTicksLimit: 6 }, true), beginAtZero: true };
	const callbacks = {
		label: (/** @type {any} */ item) => ` ${item.dataset.label}: ${amount(item.parsed.y)}`,
		...tooltip,
	};
	Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
	new Chart(canvas, { type, data, options: {
		animation: false,
		maintainAspectRatio: false,
		interaction: { mode: "index", intersect: false },
		scales: { x, y },
		plugins: { legend: { display: false }, tooltip: { callbacks } },
		onClick,
	} });
	return frame;
}

/** Put an axis's ticks at round times, as many as fit. @param {any} scale */
function placeTicks(scale) {
	const room = Math.max(Math.floor(scale.maxWidth / 90), 2);
	const step = STEPS.find(step => (scale.max - scale.min) / step <= room) ?? scale.max;
	scale.ticks = [];
	for (let value = Math.ceil(scale.min / step) * step; value <= scale.max; value += step)
		scale.ticks.push({ value });
}

/** @param {number} time */
function tickLabel(time) {
	if (time % 86400)
		return isoTime(time).slice(11, time % 60 ? 19 : 16);
	return new Date(time * 1000).toLocaleDateString("en",
		{ month: "short", day: "numeric", timeZone: "UTC" });
}

/**
 * @param {HTMLElement} frame
 * @param {number[]} times
 * @param {(first: number, last: number) => void} zoom
 */
function offerZoom(frame, times, zoom) {
	const band = h("div", { class: "band" }), canvas = frame.children[0];
	const timeAt = (/** @type {number} */ x) => {
		const time = Chart.getChart(canvas).scales.x.getValueForPixel(x);
		return times.reduce((a, b) => Math.abs(b - time) < Math.abs(a - time) ? b : a);
	};
	let start = 0;
	frame.onpointerdown = event => {
		if (event.button)
			return;
		start = event.offsetX;
		band.style.width = "0";
		frame.append(band);
		canvas.setPointerCapture(event.pointerId);
	};
	frame.onpointermove = ({ offsetX }) => {
		band.style.left = `${Math.min(start, offsetX)}px`;
		band.style.width = `${Math.abs(offsetX - start)}px`;
	};
	frame.onpointerup = ({ offsetX }) => {
		if (band.isConnected && Math.abs(offsetX - start) > SHORTEST_DRAG)
			zoom(timeAt(Math.min(start, offsetX)), timeAt(Math.max(start, offsetX)));
	};
	frame.onlostpointercapture = () => band.remove();
}

/**
 * @param {string} label
 * @param {number[]} times
 * @param {Series[]} lines
 * @param {object} [buckets]
 * @param {(time: number) => boolean} [buckets.isPartial] whether the range covers only part of one
 * @param {(first: number, last: number) => void} [buckets.zoom] gets those dragged across
 */
export function timeChart(label, times, lines, { isPartial = () => false, zoom } = {}) {
	const datasets = lines.map(line => ({
		label: line.earlier ? `${line.label} (earlier)` : line.label,
		data: line.values,
		borderColor: () => colorOf(line) + (line.earlier ? "90" : ""),
		backgroundColor: () => colorOf(line) + (line.earlier ? "90" : ""),
		borderWidth: line.earlier ? 1.25 : 1.75,
		borderJoinStyle: "round",
		borderDash: line.earlier ? [5, 4] : [],
		segment: { borderDash: (/** @type {any} */ { p0DataIndex: i }) =>
			isPartial(times[i]) || isPartial(times[i + 1]) ? [1, 3] : undefined },
		// A value with no neighbour has no line.
		pointRadius: line.values.map((_, i, all) =>
			(all[i - 1] ?? all[i + 1] ?? null) === null ? 2 : 0),
	}));
	const x = { ...axis({ callback: tickLabel }, false), type: "linear", min: times[0],
		max: times.at(-1), afterBuildTicks: placeTicks };
	const title = (/** @type {any[]} */ [item]) =>
		`${dateTime(item.parsed.x)} UTC${isPartial(item.parsed.x) ? ", in part" : ""}`;
	const data = { labels: times, datasets };
	const frame = draw(label, { type: "line", data, x, tooltip: { title } });
	if (Chart && zoom)
		offerZoom(frame, times, zoom);
	return frame;
}

/**
 * @param {string} label
 * @param {{short: string, full: string}[]} bins
 * @param {Series[]} bars
 * @param {(bin: number) => void} pick
 */
export function barChart(label, bins, bars, pick) {
	const datasets = bars.map(bar => ({
		label: bar.label,
		data: bar.values,
		backgroundColor: () => bar.earlier ? `${themed("muted")}70` : colorOf(bar),
		borderRadius: 2,
		barPercentage: 1,
		categoryPercentage: 0.88,
	}));
	return draw(label, {
		type: "bar",
		data: { labels: bins.map(bin => bin.short), datasets },
		x: axis({ autoSkipPadding: 24 }, false),
		tooltip: { title: (/** @type {any[]} */ [item]) => bins[item.dataIndex].full },
		onClick: (/** @type {unknown} */ _, /** @type {any[]} */ [bar]) => bar && pick(bar.index),
	});
}
