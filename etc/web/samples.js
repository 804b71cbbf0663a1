// Explore's view of the newest rows.

import { button, card, h, table } from "./dom.js";
import { counted, isNumeric, isTime, plain } from "./format.js";
import { cell, cellText } from "./results.js";
import * as snql from "./snql.js";

/** @import { Narrow, View } from "./explore.js" */
/** @import { Result, Value } from "./server.js" */
/** @import { Study } from "./study.js" */
/** @typedef {{name: string, type: string, value: Value}} Field */

const MAX_SAMPLES = 1000, MAX_SHOWN_COLUMNS = 12;

/** @param {Value} value */
const isBlank = value => value === null || /^(|\[\]|\{\})$/.test(plain(value));

/**
 * A row's fields that hold something, with tags.key and tags.value as tags[KEY].
 * @param {Field[]} row
 */
function unpair(row) {
	const named = new Map(row.map(field => [field.name, field.value]));
	return row.flatMap(field => {
		const [, stem, part] = /^(.*)\.(key|value)$/.exec(field.name) ?? [];
		const keys = named.get(`${stem}.key`), values = named.get(`${stem}.value`);
		if (!Array.isArray(keys) || !Array.isArray(values))
			return [field];
		return part === "value" ? [] : keys.map((key, i) => ({ type: "String", value: values[i],
			name: `${stem}[${/^[\w.:-]+$/.test(key) ? key : snql.quote(String(key))}]` }));
	}).filter(field => !isBlank(field.value));
}

/** One row in full. @param {Study} study @param {Field[]} row @param {Narrow} narrow */
function showRow(study, row, narrow) {
	const value = (/** @type {Field} */ { name, type, value }) => {
		const text = cellText(value, type);
		return typeof value === "object" || isTime(type) ? text : button(text, () => {
			dialog.close();
			narrow([snql.filterFor(study.table, name, value)]);
		}, { class: "pick", title: "Keep only rows with this value" });
	};
	/** @type {HTMLDialogElement} */
	const dialog = h("dialog", { "aria-label": "Sample", close: () => dialog.remove() },
		h("header", {}, h("h2", {}, "Sample"), button("Close", () => dialog.close())),
		h("dl", {}, unpair(row).flatMap(field =>
			[h("dt", {}, field.name), h("dd", {}, value(field))])));
	document.querySelector("main")?.append(dialog);
	dialog.showModal();
}

/**
 * The columns that best tell these rows apart: after the first, text from long to short, then
 * numbers, then ids and what few rows have, then what all share.  A copy of another is left out.
 * @param {Result} result
 */
function telling({ columns, rows }) {
	const seen = new Set();
	const rank = (/** @type {number} */ i) => {
		const texts = rows.map(row => row[i]).filter(value => !isBlank(value)).map(plain);
		const whole = texts.join();
		if (!texts.length || /Array|Map/.test(columns[i].type) || seen.has(whole))
			return Infinity;
		seen.add(whole);
		if (rows.length > 1 && texts.length === rows.length && new Set(texts).size === 1)
			return 4;
		if (/^[\da-f-]{32,36}$/.test(texts[0]) || texts.length < rows.length / 4)
			return 3;
		return /String/.test(columns[i].type) ? 1 + 1 / whole.length : 2;
	};
	return columns.map((_, i) => ({ i, rank: i && rank(i) })).filter(c => c.rank < Infinity)
		.sort((a, b) => a.rank - b.rank).slice(0, MAX_SHOWN_COLUMNS).map(c => c.i);
}

/** @type {View} */
export async function samplesView(study, narrow) {
	const { time, columns, storages } = study.table, chosen = study.state.columns;
	// A schemaless table has no storage, and may have thousands of keys.
	const all = storages.length ? columns.filter(c => c.sample).map(c => c.name) : ["*"];
	const asked = [...new Set([...time ? [time] : [], ...chosen.length ? chosen : all])];
	const select = asked.map(name => name === "*" ? name : snql.expression(study.table, name));
	const request = study.request({ select, order: time ? `${select[0]} DESC` : "",
		limit: study.limit(50, MAX_SAMPLES) });
	const result = await study.run(request);
	if (!result.rows.length)
		return { request, content: [] };

	const names = result.columns.map(({ name }, i) => (asked[i] ?? "*") === "*" ? name : asked[i]);
	const types = result.columns.map(column => column.type);
	const shown = chosen.length ? [...names.keys()] : telling(result);
	const rows = result.rows.map(row => {
		const fields = row.map((value, i) => ({ name: names[i], type: types[i], value }));
		const [first, ...others] = shown.map(i => cell(row[i], types[i]));
		return [h("button", { type: "button", class: "pick", "aria-haspopup": "dialog",
			click: () => showRow(study, fields, narrow) }, first), ...others];
	});
	const headings = shown.map(i => ({ name: names[i], numeric: i > 0 && isNumeric(types[i]) }));
	const note = `${time ? "The newest " : ""}${counted(rows.length, "row")}, in ${shown.length} ` +
		`of ${counted(names.length, "column")}. Choose a row's first cell to see it whole.`;
	return { request, content: [card("", table(headings, rows), h("p", { class: "note" }, note))] };
}
