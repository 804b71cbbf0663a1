// What Explore and Query show alike: cells, the line above a result, and how it was made.

import { button, code, disclosure, failure, fill, h } from "./dom.js";
import { sweepCharts } from "./charts.js";
import { counted, dateTime, duration, isoTime, isTime, plain } from "./format.js";
import { explainQuery, exportQuery } from "./server.js";

/** @import { Child } from "./dom.js" */
/** @import { Request, Value } from "./server.js" */
/** @import { State } from "./state.js" */

/** @param {Value} value @param {string} type */
export function cellText(value, type) {
	if (value === "")
		return "(empty)";
	return isTime(type) ? plain(value).replace("T", " ").replace("+00:00", "") : plain(value);
}

/** A value, cut short if it is long. @param {Value} value @param {string} type */
export function cell(value, type) {
	const text = cellText(value, type), blank = value === null || value === "";
	return h("span", { class: blank ? "value blank" : "value", title: text.length > 40 && text },
		text.slice(0, 300));
}

/**
 * A failure, with the line of the query where it lies and a caret.
 * @param {unknown} error
 * @param {boolean} typed whether the user wrote the query, and so can count its lines
 */
export function queryFailure(error, typed = true) {
	const place = error instanceof Error && /^line (\d+), column (\d+): /.exec(error.message);
	if (!place || typeof error.cause !== "string")
		return failure(error);
	const source = error.cause.split("\n")[Number(place[1]) - 1] ?? "";
	const indent = [...source].slice(0, Number(place[2]) - 1).join("").replace(/[^\t]/gu, " ");
	return failure(typed ? error : error.message.slice(place[0].length),
		source && h("pre", {}, `${source}\n${indent}^`));
}

/** @param {string} word */
function shellWord(word) {
	if (/^[\w.,:@/-]+$/.test(word))
		return word;
	// A terminal would act on control characters, so those are spelled out.
	if (/[^\P{Cc}\n\t]/u.test(word))
		return `$'${word.replace(/[\\']/g, "\\$&").replace(/[^\P{Cc}\n]/gu, c =>
			`\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`)}'`;
	return word.includes("'") && !/["$`\\]|!(?![= ])/.test(word) ? `"${word}"`
		: `'${word.replace(/'/g, "'\\''")}'`;
}

/** @param {Request} request @param {State} state gives the range as it was typed */
function commandLine(request, state) {
	const timed = request.since !== undefined;
	const given = Object.entries({
		since: timed && state.since,
		until: timed && state.until,
		interval: request.interval && duration(request.interval),
		org: request.orgs?.join(","),
		project: request.projects?.join(","),
	}).flatMap(([name, value]) => value ? [`--${name}`, value] : []);
	const words = ["snuba-query", ...request.mql ? ["--mql"] : [], ...given];
	const operand = request.query.startsWith("-") ? ["--", request.query] : [request.query];
	return [...words, ...operand].map(shellWord).join(" ");
}

/** @param {Request} request @param {State} state */
export function provenance(request, state) {
	return h("section", { class: "card provenance" },
		disclosure("Command line", () => [code(commandLine(request, state))]),
		disclosure("Plan", async () => {
			const { passes, sql } = await explainQuery(request);
			return [h("h3", {}, "SQL for ClickHouse"), code(sql),
				h("h3", {}, "What each pass changed"), code(passes.trimEnd())];
		}));
}

/** @param {Request} request @param {string} name of the file, less its date */
export function exportButton(request, name) {
	const control = button("Export CSV", async () => {
		try {
			const href = URL.createObjectURL(await exportQuery(request));
			const day = isoTime(request.until ?? Date.now() / 1000).slice(0, 10);
			h("a", { href, download: `${name}-${day}.csv` }).click();
			URL.revokeObjectURL(href);
		} catch (error) {
			control.closest(".summary")?.after(failure(error));
		}
	});
	return control;
}

/**
 * @param {Request} request
 * @param {number} read rows
 * @param {number} started as performance.now()
 * @param {...Child} actions
 */
export function summary({ since = 0, until = 0 }, read, started, ...actions) {
	const digits = until - since >= 3600 ? 16 : 19;
	const range = until > 0 &&
		`${dateTime(since).slice(0, digits)} to ${dateTime(until).slice(0, digits)} UTC`;
	const cost = `read ${counted(read, "row")} in ${Math.round(performance.now() - started)} ms`;
	return h("div", { class: "summary" },
		h("p", { role: "status" }, range && h("span", {}, range), h("span", {}, cost)),
		h("div", { class: "row" }, ...actions));
}

/** Where a page's results go.  Starting a load cancels the one before it. */
export class Output {
	element = h("div", { class: "output", id: "output", tabindex: "-1" });
	#running = new AbortController();

	/** @param {AbortSignal} leaving the page */
	constructor(leaving) {
		leaving.addEventListener("abort", () => this.#running.abort());
	}

	/**
	 * @param {(signal: AbortSignal) => Promise<Child[]>} make
	 * @param {(error: unknown) => Child} explain a failure
	 */
	async load(make, explain = failure) {
		this.#running.abort();
		const { signal } = this.#running = new AbortController();
		this.element.setAttribute("aria-busy", "true");
		const content = await make(signal).catch(error => [explain(error)]);
		if (signal.aborted)
			return;
		const hadFocus = this.element.contains(document.activeElement);
		fill(this.element, content).setAttribute("aria-busy", "false");
		sweepCharts();
		if (hadFocus)
			this.element.focus({ preventScroll: true });
	}
}
