// What the URL holds: "#PAGE?NAME=VALUE&...".  As a fragment it never reaches a server's log.

/**
 * @typedef {{column: string, operator: string, value: string}} Filter
 * @typedef {{name: string, column: string}} Aggregate
 * @typedef {ReturnType<typeof readState>} State
 */

const DEFAULTS = {
	table: "",
	view: "series",
	since: "",
	until: "",
	compare: "",
	interval: "",
	limit: "",
	of: "", // the column of a distribution
	language: "",
	text: "",
	project: "",
	org: "",
};

export const currentPage = () => location.hash.slice(1).split("?")[0];

export function readState(parameters = new URLSearchParams(location.hash.replace(/^[^?]*/, ""))) {
	const state = { ...DEFAULTS };
	for (const name of /** @type {(keyof typeof DEFAULTS)[]} */ (Object.keys(DEFAULTS)))
		state[name] = parameters.get(name) ?? DEFAULTS[name];
	const [operators, values] = [parameters.getAll("op"), parameters.getAll("value")];
	const required = [...parameters].filter(([name]) => name.startsWith("in."));
	return {
		...state,
		required: Object.fromEntries(required.map(([name, list]) => [name.slice(3), list])),
		filters: parameters.getAll("where").map((column, i) =>
			({ column, operator: operators[i] ?? "=", value: values[i] ?? "" })),
		groups: parameters.getAll("by"),
		columns: parameters.getAll("column"),
		aggregates: parameters.getAll("show").map(text => {
			const [name, ...column] = text.split(":");
			return { name, column: column.join(":") };
		}),
	};
}

/** @param {string} page @param {Partial<State>} state */
export function linkTo(page, state) {
	const parameters = new URLSearchParams();
	for (const name of /** @type {(keyof typeof DEFAULTS)[]} */ (Object.keys(DEFAULTS)))
		if (state[name] !== undefined && state[name] !== DEFAULTS[name])
			parameters.set(name, state[name]);
	for (const [column, list] of Object.entries(state.required ?? {}))
		if (list)
			parameters.set(`in.${column}`, list);
	for (const { column, operator, value } of state.filters ?? []) {
		parameters.append("where", column);
		parameters.append("op", operator);
		parameters.append("value", value);
	}
	state.groups?.forEach(column => parameters.append("by", column));
	state.columns?.forEach(column => parameters.append("column", column));
	for (const { name, column } of state.aggregates ?? [])
		parameters.append("show", column ? `${name}:${column}` : name);
	return `#${page}?${parameters}`.replace(/\?$/, "");
}

/** Add a state to the history, with no event. @param {string} page @param {State} state */
export function remember(page, state) {
	const link = linkTo(page, state);
	if (link !== location.hash)
		history.pushState(null, "", link);
}
