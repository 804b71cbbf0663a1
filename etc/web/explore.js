// The Explore page: a form that builds a query, and four views of its answer.

import { choice, editableList, intervalField, rangeFields, suggestions, textInput }
	from "./controls.js";
import { distributionView } from "./distribution.js";
import { button, empty, field, fill, h } from "./dom.js";
import { seriesView, tableView } from "./groups.js";
import { exportButton, Output, provenance, queryFailure, summary } from "./results.js";
import { samplesView } from "./samples.js";
import { call } from "./server.js";
import { AGGREGATES, OPERATORS } from "./snql.js";
import { linkTo, readState, remember } from "./state.js";
import { COMPARISONS, Study } from "./study.js";

/** @import { Child } from "./dom.js" */
/** @import { Request, Table, Tables } from "./server.js" */
/** @import { Filter, State } from "./state.js" */

/**
 * @typedef {(filters: Filter[], range?: {since: string, until: string}) => void} Narrow
 *   Adds filters or sets the range, and runs again.
 * @typedef {(study: Study, narrow: Narrow) => Promise<{request: Request, content: Child[]}>} View
 *   Its content is empty if no row matched.
 */

const USUAL_RANGE = "24h";

/** @type {Map<string, [string, View]>} */
const VIEWS = new Map([
	["series", ["Time series", seriesView]],
	["table", ["Table", tableView]],
	["samples", ["Samples", samplesView]],
	["distribution", ["Distribution", distributionView]],
]);

/** @param {Tables} tables @param {string} chosen @param {(name: string) => void} change */
function tablePicker(tables, chosen, change) {
	const builtin = tables.builtin.filter(name => !name.startsWith("_") || name === chosen);
	const groups = Object.entries({ Tables: tables.schemaless, "Your entities": tables.own,
		"Built-in entities": builtin }).filter(([, names]) => names.length);
	const select = h("select", { name: "table", change: () => { change(select.value); } },
		groups.map(([label, names]) => h("optgroup", { label },
			[...names].sort().map(name => h("option", {}, name)))));
	select.value = chosen;
	return select;
}

/** @param {{column: string}} item @param {string} list of suggestions */
const columnInput = (item, list = "columns") =>
	textInput(item, "column", { list, placeholder: "column", "aria-label": "Column" });

/**
 * The rest of the form.  The style sheet hides what the chosen view does not use.
 * @param {State} state
 * @param {Table} table
 * @param {Record<"groups" | "columns", {column: string}[]>} lists
 */
function tableFields(state, table, lists) {
	const offer = (/** @type {string} */ id, /** @type {RegExp} */ kinds) => suggestions(id,
		table.columns.filter(c => kinds.test(c.kind)).map(c => [c.name, c.type]));
	const only = (/** @type {string} */ views, /** @type {Child} */ control) =>
		h("div", { "data-views": views }, control);
	const pairs = (/** @type {Iterable<string>} */ names) => [...names].map(name => [name]);
	const blank = () => ({ column: "" });
	return [
		table.time && rangeFields(state, USUAL_RANGE),
		table.time && only("series table distribution",
			field("Compare with", choice(state, "compare", COMPARISONS))),
		table.required.map(name => field(name, textInput(state.required, name,
			{ placeholder: "all", title: "Values, with commas between them" }))),
		editableList("Filters", "filter", state.filters,
			() => ({ column: "", operator: "=", value: "" }), filter => [
				columnInput(filter),
				choice(filter, "operator", pairs(OPERATORS), { "aria-label": "Operator" }),
				textInput(filter, "value", { placeholder: "value", "aria-label": "Value" })]),
		only("series table",
			editableList("Group by", "group", lists.groups, blank, item => [columnInput(item)])),
		only("series table", editableList("Aggregates", "aggregate", state.aggregates,
			() => ({ name: "avg", column: "" }), aggregate => [
				choice(aggregate, "name", pairs(AGGREGATES.keys()), { "aria-label": "Function" }),
				columnInput(aggregate, "measures")])),
		only("samples",
			editableList("Columns", "column", lists.columns, blank, item => [columnInput(item)])),
		only("distribution", field("Distribution of",
			textInput(state, "of", { list: "numbers", placeholder: "column" }))),
		only("series table samples", h("div", { class: "pair" },
			field("Limit",
				textInput(state, "limit", { type: "number", min: "1", placeholder: "auto" })),
			table.time && only("series", intervalField(state, "auto")))),
		offer("columns", /^(?!state)/), offer("measures", /^(?!map)/),
		offer("numbers", /number|any/),
	].flat();
}

/** @param {State} state @param {Request} request */
function editLink(state, request) {
	const href = linkTo("query", { text: request.query, until: state.until,
		since: request.since === undefined ? "" : state.since,
		project: request.projects?.join(","), org: request.orgs?.join(",") });
	return h("a", { class: "button", href }, "Edit as SnQL");
}

/** @param {Study} study @param {Narrow} narrow */
function noRows(study, narrow) {
	const { filters, table } = study.state;
	const fact = filters.length ? "No row passes these filters" : `“${table}” has no rows`;
	const section = empty("No rows", `${fact}${study.table.time ? " in this range" : ""}.`);
	const search = async () => {
		const range = await study.extent();
		if (range)
			narrow([], range);
		else
			section.replaceWith(empty("No rows", `${fact} at any time.`));
	};
	if (study.table.time)
		section.append(button("Look at all times", () =>
			search().catch(error => section.replaceWith(formFailure(error)))));
	return section;
}

/** @param {State} state @param {Table} table @param {Narrow} narrow @param {AbortSignal} signal */
async function answer(state, table, narrow, signal) {
	const started = performance.now(), study = new Study(state, table, signal);
	const view = VIEWS.get(state.view)?.[1] ?? seriesView;
	const nothing = noRows(study, narrow);
	if (view === distributionView && !state.of)
		return [empty("Choose a column", "Under “Distribution of”, name one that holds numbers.")];
	if (!await study.prepare())
		return [nothing];
	const { request, content } = await view(study, narrow);
	return [
		summary(request, study.read, started, editLink(state, request),
			content.length > 0 && exportButton(request, state.table)),
		...content.length ? content : [nothing],
		provenance(request, state),
	];
}

/** @param {unknown} error */
const formFailure = error => queryFailure(error, false);

class Explorer {
	state = readState();
	/** The state's two lists of names, as the form edits them. */
	lists = { groups: [{ column: "" }], columns: [{ column: "" }] };
	/** @type {Table | null} */
	table = null;
	fields = h("div", { class: "fields" });

	/** @param {Tables} tables @param {AbortSignal} leaving */
	constructor(tables, leaving) {
		this.state.table ||= tables.schemaless[0] ?? tables.own[0] ?? "events";
		this.state.since ||= USUAL_RANGE;
		this.output = new Output(leaving);
		this.tabs = [...VIEWS].map(([view, [label]]) => button(label, () => {
			this.state.view = view;
			this.run();
		}, { value: view }));
		const submit = (/** @type {Event} */ event) => {
			event.preventDefault();
			this.run();
			this.output.element.parentElement?.scrollIntoView({ block: "nearest" });
		};
		const change = (/** @type {Event} */ { target }) =>
			target instanceof HTMLSelectElement && /compare|interval/.test(target.name) &&
			this.run();
		this.form = h("form", { class: "builder", name: "query", submit, change },
			field("Table", tablePicker(tables, this.state.table, name => this.choose(name))),
			this.fields, h("button", { class: "primary" }, "Run"));
	}

	/** Start afresh on another table, with the same range and view. @param {string} table */
	choose(table) {
		const { view, since, until, compare } = this.state;
		this.state = { ...readState(new URLSearchParams()), table, view, since, until, compare };
		this.table = null;
		this.layOut();
		this.run();
	}

	/** @type {Narrow} */
	narrow = (filters, range) => {
		Object.assign(this.state, range).filters.push(...filters);
		this.layOut();
		this.run();
	};

	layOut() {
		const { state } = this;
		if (!state.aggregates.length)
			state.aggregates.push({ name: "count", column: "" });
		this.lists = { groups: state.groups.map(column => ({ column })),
			columns: state.columns.map(column => ({ column })) };
		fill(this.fields, this.table && tableFields(state, this.table, this.lists));
	}

	/** What the form holds, less the rows that are not filled in. @returns {State} */
	filledIn() {
		const names = (/** @type {{column: string}[]} */ items) =>
			items.map(item => item.column).filter(Boolean);
		if (this.table) {
			this.state.groups = names(this.lists.groups);
			this.state.columns = names(this.lists.columns);
		}
		const state = structuredClone(this.state);
		return { ...state, since: state.since || USUAL_RANGE,
			filters: state.filters.filter(f => f.column),
			aggregates: state.aggregates.filter(a => a.column || a.name === "count") };
	}

	run(isNew = true) {
		const state = this.filledIn();
		if (isNew)
			remember("explore", state);
		document.title = `${state.table} · Snuba`;
		this.form.dataset.view = state.view;
		for (const tab of this.tabs)
			tab.setAttribute("aria-pressed", String(tab.value === state.view));
		this.output.load(async signal => {
			if (!this.table) {
				const path = `tables/${encodeURIComponent(state.table)}`;
				this.table = await call("GET", path, undefined, signal);
				this.layOut();
			}
			return answer(state, /** @type {Table} */ (this.table), this.narrow, signal);
		}, formFailure);
	}
}

/** @param {AbortSignal} leaving */
export async function explorePage(leaving) {
	const explorer = new Explorer(await call("GET", "tables", undefined, leaving), leaving);
	explorer.run(false);
	return [h("div", { class: "explore" }, explorer.form, h("div", { class: "answer" },
		h("div", { class: "tabs", role: "group", "aria-label": "View" }, explorer.tabs),
		explorer.output.element))];
}
