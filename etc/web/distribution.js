// Explore's view of how one column's values are spread.

import { barChart, legend } from "./charts.js";
import { button, card, disclosure, empty, h, table } from "./dom.js";
import { amount, change, compact } from "./format.js";
import * as snql from "./snql.js";

/** @import { View } from "./explore.js" */
/** @import { Value } from "./server.js" */

const USUAL_BINS = 40;
const FIGURES = ["count", "min", "avg", "p50", "p90", "p99", "max"];

/** Without the noise of binary fractions. @param {number} value */
const tidy = value => Number(value.toPrecision(15));

/**
 * Bins of a round width.  A long tail past the 99th percentile gets one bin, so as not to crowd
 * all else into the first.
 * @param {Record<string, number>} figures
 * @param {boolean} whole whether the values are integers
 */
function binsFor({ min, p99, max }, whole) {
	const top = p99 > min && max - min > 2 * (p99 - min) ? p99 : max;
	const rough = (top - min) / USUAL_BINS || 1, power = 10 ** Math.floor(Math.log10(rough));
	const round = [1, 2, 5, 10].map(n => tidy(n * power)).find(n => n >= rough) ?? rough;
	const width = whole ? Math.max(round, 1) : round, start = tidy(Math.floor(min / width) * width);
	const last = Math.floor((top - start) / width) + (top < max ? 1 : 0);
	return { start, width, last, edge: (/** @type {number} */ i) => tidy(start + i * width) };
}

/** @param {Value[]} now @param {Value[]} [before] */
function figureList(now, before) {
	return h("dl", { class: "figures" }, FIGURES.map((name, i) => h("div", {},
		h("dt", {}, name), h("dd", {}, amount(now[i])),
		!!before?.[0] && h("dd", { class: "note" }, `${amount(before[i])} earlier`),
		!!before?.[0] && h("dd", { class: "note" }, change(now[i], before[i])))));
}

/** @type {View} */
export async function distributionView(study, narrow) {
	const column = study.state.of;
	if (["text", "time", "map"].includes(snql.kindOf(study.table, column)))
		throw new Error(`a distribution needs numbers, and “${column}” holds none`);
	const value = snql.number(study.table, column), where = [`isFinite(${value})`];
	const select = FIGURES.map(name =>
		`${snql.AGGREGATES.get(name)}(${name === "count" ? "" : value})`);
	const overview = study.request({ select, where });
	const [{ rows: [figures], columns }, earlierFigures] =
		await Promise.all([study.run(overview), study.earlierRows({ select, where })]);
	if (!figures[0]) {
		const [[rows]] = (await study.run(study.request({ select: ["count()"] }))).rows;
		return { request: overview,
			content: rows ? [empty("No numbers", `No row has a number in “${column}”.`)] : [] };
	}

	const named = Object.fromEntries(FIGURES.map((name, i) => [name, Number(figures[i])]));
	const [earlierCount, earlierMin] = earlierFigures?.[0] ?? [];
	const min = earlierCount ? Math.min(named.min, Number(earlierMin)) : named.min;
	const { start, width, last, edge } = binsFor({ ...named, min }, /Int/.test(columns[1].type));
	// The small term keeps a value at an edge, such as 0.3, out of the bin before it.
	const index = `floor((${value} - ${start}) / ${width} + 1e-9)`;
	const bin = snql.freeName(study.table, "bin");
	const clauses = { select: ["count()"], where, order: bin,
		by: [`${start} + ${width} * greatest(0, least(${last}, ${index})) AS ${bin}`] };
	const request = study.request(clauses);
	const [now, before] = await Promise.all([study.run(request), study.earlierRows(clauses)]);

	const bins = Array.from({ length: last + 1 }, (_, i) => ({
		short: compact(edge(i)) + (i === last && edge(i + 1) <= named.max ? "+" : ""),
		full: i === last ? `${edge(i)} and above` : `${edge(i)} to under ${edge(i + 1)}`,
	}));
	const bars = [now.rows, ...before ? [before] : []].map((rows, period) => {
		const values = bins.map(() => 0);
		for (const [from, count] of rows)
			values[Math.round((Number(from) - start) / width)] = Number(count);
		return { label: period ? "earlier" : "count", color: 0, earlier: period > 0, values };
	});
	const pick = (/** @type {number} */ i) => narrow([
		{ column, operator: ">=", value: String(edge(i)) },
		...i < last ? [{ column, operator: "<", value: String(edge(i + 1)) }] : []]);
	const listing = () => [table(
		[{ name: column }, ...bars.map(bar => ({ name: bar.label, numeric: true }))],
		bins.map(({ full }, i) => [button(full, () => pick(i), { class: "pick" }),
			...bars.map(bar => amount(bar.values[i]))]))];
	const title = `Distribution of ${column}`;
	return { request, content: [card(title, figureList(figures, earlierFigures?.[0]),
		barChart(title, bins, bars, pick), bars.length > 1 && legend(bars),
		disclosure("Bins", listing))] };
}
