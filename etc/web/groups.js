// Explore's views of aggregates: the table of groups, and the time series of the largest.

import { COLORS, legend, STEPS, swatch, timeChart } from "./charts.js";
import { card, h, table } from "./dom.js";
import { amount, change, counted, dateTime, duration, isNumeric, plain, unixTime }
	from "./format.js";
import { cell, cellText } from "./results.js";
import * as snql from "./snql.js";

/** @import { Narrow, View } from "./explore.js" */
/** @import { Value } from "./server.js" */
/** @import { Aggregate } from "./state.js" */
/** @import { Study } from "./study.js" */

const USUAL_BUCKETS = 150, MAX_BUCKETS = 2000, MAX_LINES = 30, MAX_GROUPS = 1000;

/** @param {Aggregate} aggregate */
const labelOf = ({ name, column }) =>
	name === "custom" ? column : column ? `${name}(${column})` : name;

/** @param {Value[]} values */
const keyOf = values => JSON.stringify(values.map(value => [typeof value, plain(value)]));

/** @param {Study} study */
const clausesOf = study => ({
	select: study.aggregates.map(aggregate => snql.measure(study.table, aggregate)),
	by: study.groups.map(column => snql.scalar(study.table, column)),
});

/** What an aggregate of no rows is. @param {Aggregate} aggregate */
const zeroOf = ({ name }) => ["count", "sum", "distinct"].includes(name) ? 0 : null;

/** The largest groups, by the first aggregate. @param {Study} study @param {number} limit */
async function largestGroups(study, limit) {
	const { select, by } = clausesOf(study), width = by.length;
	const order = [`${select[0]} DESC`, ...by].join(", ");
	const request = study.request(width ? { select, by, order, limit } : { select });
	// An aggregate of no rows at all is still a row, so count them.  One more group shows a cut.
	const result = await study.run(study.request(width ? { select, by, order, limit: limit + 1 }
		: { select: [...select, `count() AS ${snql.freeName(study.table, "rows")}`] }));
	const rows = result.rows.filter(row => width || row.at(-1)).slice(0, limit);
	const keys = rows.map(row => row.slice(0, width));
	const where = width && keys.length ? [snql.inGroups(study.table, study.groups, keys)] : [];
	const before = keys.length ? await study.earlierRows({ select, by, where }) : null;
	return {
		request, keys, where, rows,
		columns: result.columns,
		cut: result.rows.length > limit,
		earlier: before && new Map(before.map(row => [keyOf(row.slice(0, width)), row])),
	};
}

/** @param {number} share of the column's largest value */
function bar(share) {
	const element = h("span", { class: "bar" });
	element.style.setProperty("--share", String(share > 0 ? share : 0));
	return element;
}

/**
 * @param {Study} study
 * @param {Awaited<ReturnType<typeof largestGroups>>} groups
 * @param {Narrow} narrow
 * @param {boolean} isLegend
 */
function groupTable(study, { rows, keys, columns, earlier, cut }, narrow, isLegend) {
	const width = study.groups.length;
	const headings = [
		...width ? study.groups.map(name => ({ name })) : [{ name: "" }],
		...study.aggregates.flatMap(a => [labelOf(a), ...earlier ? ["earlier", "change"] : []])
			.map(name => ({ name, numeric: true })),
	];
	const names = (/** @type {Value[]} */ key) => !width ? ["All rows"] : key.map((value, i) => {
		const filter = snql.filterFor(study.table, study.groups[i], value);
		return h("button", { type: "button", class: "pick", click: () => narrow([filter]),
			"aria-label": `Keep only ${filter.column} ${cellText(value, columns[i].type)}` },
		cell(value, columns[i].type));
	});
	const measures = (/** @type {Value[]} */ row, /** @type {Value[]} */ key) =>
		study.aggregates.flatMap((aggregate, i) => {
			const { type } = columns[width + i], now = row[width + i];
			const before = earlier?.get(keyOf(key))?.[width + i] ?? zeroOf(aggregate);
			const show = (/** @type {Value} */ value) =>
				value !== null && isNumeric(type) ? amount(value) : cell(value, type);
			const share = !i && width > 0 && bar(Number(now) / Number(rows[0][width]));
			return [[show(now), share], ...earlier ? [show(before), change(now, before)] : []];
		});
	const body = rows.map((row, i) => {
		const [first, ...others] = names(keys[i]);
		return [h("span", { class: "named" }, isLegend && swatch(i), first), ...others,
			...measures(row, keys[i])];
	});
	const note = cut && `These are the largest ${counted(rows.length, "group")}; there are more.`;
	return card("", table(headings, body), note && h("p", { class: "note" }, note));
}

/** @type {View} */
export async function tableView(study, narrow) {
	const groups = await largestGroups(study, study.limit(100, MAX_GROUPS));
	return { request: groups.request,
		content: groups.rows.length ? [groupTable(study, groups, narrow, false)] : [] };
}

/** The length of a bucket. @param {number} length of the range @param {string} wish */
function stepFor(length, wish) {
	const step = Math.floor(Number(wish));
	if (!(step > 0))
		return STEPS.find(step => length / step <= USUAL_BUCKETS) ?? length;
	if (length / step > MAX_BUCKETS)
		throw new Error(`an interval of ${duration(step)} makes over ${MAX_BUCKETS} points; ` +
			"choose a longer one, or a shorter range");
	return step;
}

/** @type {View} */
export async function seriesView(study, narrow) {
	if (!study.range || !study.table.time)
		return tableView(study, narrow);
	const { since, until } = study.range, step = stepFor(until - since, study.state.interval);
	const groups = await largestGroups(study, study.limit(COLORS, MAX_LINES));
	if (!groups.rows.length)
		return { request: groups.request, content: [] };

	const { select, by } = clausesOf(study), bucket = snql.freeName(study.table, "bucket");
	const time = snql.expression(study.table, study.table.time);
	const clauses = (/** @type {string} */ time) => ({
		select, where: groups.cut ? groups.where : [], order: bucket,
		by: [`toStartOfInterval(toDateTime(${time}), toIntervalSecond(${step})) AS ${bucket}`,
			...by],
	});
	const request = study.request(clauses(time));
	const [now, before] = await Promise.all([study.run(request),
		study.earlierRows({ ...clauses(`${time} + toIntervalSecond(${study.shift})`),
			where: groups.where })]);

	const first = since - since % step;
	const times = Array.from({ length: Math.ceil((until - first) / step) },
		(_, i) => first + i * step);
	const periods = [now.rows, ...before ? [before] : []].map(rows => new Map(rows.map(row =>
		[keyOf([unixTime(row[0]), ...row.slice(1, 1 + by.length)]), row.slice(1 + by.length)])));
	const isPartial = (/** @type {number} */ time) => time < since || time + step > until;
	const zoom = (/** @type {number} */ from, /** @type {number} */ to) =>
		narrow([], { since: dateTime(from), until: dateTime(to + step) });
	const charts = study.aggregates.map((aggregate, i) => {
		const lines = periods.flatMap((points, period) => groups.keys.map((key, color) => ({
			label: key.map((value, k) => cellText(value, groups.columns[k].type).slice(0, 60))
				.join(", ") || labelOf(aggregate),
			color,
			earlier: period > 0,
			values: times.map(time => {
				const value = points.get(keyOf([time, ...key]))?.[i] ?? zeroOf(aggregate);
				return value !== null && Number.isFinite(Number(value)) ? Number(value) : null;
			}),
		})));
		const title = `${labelOf(aggregate)} per ${duration(step)}`;
		const note = before ? `Dashed lines are ${duration(study.shift)} earlier.` : "";
		// The table names the lines, but lies right below the last chart only.
		const named = by.length > 0 && i < study.aggregates.length - 1;
		return card("",
			h("div", { class: "summary" }, h("h2", {}, title), h("p", { class: "note" }, note)),
			timeChart(title, times, lines, { isPartial, zoom }),
			named && legend(lines.filter(line => !line.earlier)));
	});
	return { request, content: [...charts, groupTable(study, groups, narrow, true)] };
}
