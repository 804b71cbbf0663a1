// Building the page.  Text only ever becomes text nodes, so what is stored cannot become markup.

import { sentence } from "./format.js";

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * An element.  A function is a listener for the event of its name, and false leaves one out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | boolean | ((event: Event) => unknown)>} attributes
 * @param {...(Child | Child[])} children
 */
export function h(tag, attributes = {}, ...children) {
	const element = document.createElement(tag);
	for (const [name, value] of Object.entries(attributes)) {
		if (typeof value === "function")
			element.addEventListener(name, value);
		else if (value !== false)
			element.setAttribute(name, value === true ? "" : value);
	}
	return fill(element, ...children);
}

/**
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {...(Child | Child[])} children
 */
export function fill(parent, ...children) {
	parent.replaceChildren();
	for (const child of children.flat())
		if (child)
			parent.append(child);
	return parent;
}

/**
 * @param {string} text
 * @param {() => unknown} click
 * @param {Record<string, string | boolean>} attributes
 */
export function button(text, click, attributes = {}) {
	return h("button", { type: "button", click, ...attributes }, text);
}

/**
 * Options from pairs of a value and its label.  A chosen value that is not among them is added.
 * @param {string[][]} choices
 * @param {string} chosen
 */
export function options(choices, chosen) {
	const all = choices.some(([value]) => value === chosen) ? choices : [...choices, [chosen]];
	return all.map(([value, label]) =>
		h("option", { value, selected: value === chosen }, label ?? value));
}

/** @param {string} label @param {Child} control */
export function field(label, control) {
	return h("label", { class: "field" }, h("span", {}, label), control);
}

/** @param {string} title @param {...(Child | Child[])} children */
export function card(title, ...children) {
	return h("section", { class: "card" }, title && h("h2", {}, title), ...children);
}

/** @param {string} title @param {...Child} advice */
export function empty(title, ...advice) {
	return h("section", { class: "card empty" }, h("h2", {}, title), h("p", {}, ...advice));
}

/** @param {unknown} error @param {...Child} more */
export function failure(error, ...more) {
	const message = error instanceof Error ? error.message : String(error);
	return h("div", { class: "failure", role: "alert" }, h("p", {}, sentence(message)), ...more);
}

/** @param {string} text @param {"good" | "warning" | "bad" | "plain"} tone */
export function badge(text, tone) {
	return h("span", { class: `badge ${tone}` }, text);
}

/** Text to read or to copy. @param {string} text */
export function code(text) {
	const block = h("pre", {}, text);
	const copy = button("Copy", async () => {
		getSelection()?.selectAllChildren(block);
		await navigator.clipboard.writeText(text);
		copy.textContent = "Copied";
	}, { class: "small" });
	// Browsers have a clipboard only for https and for loopback.
	return h("div", { class: "code" }, block, isSecureContext && copy);
}

/**
 * A section whose content is made when it is first opened.
 * @param {string} title
 * @param {() => Promise<Child[]> | Child[]} content
 */
export function disclosure(title, content) {
	const body = h("div");
	const toggle = async () => {
		try {
			if (!body.firstChild)
				fill(body, await content());
		} catch (error) {
			fill(body, failure(error));
		}
	};
	return h("details", { toggle }, h("summary", {}, title), body);
}

/**
 * A table that scrolls by itself.
 * @param {{name: string, numeric?: boolean}[]} columns
 * @param {(Child | Child[])[][]} rows
 */
export function table(columns, rows) {
	const style = columns.map(column => ({ class: !!column.numeric && "numeric" }));
	return h("div", { class: "scroll" }, h("table", {},
		h("thead", {}, h("tr", {},
			columns.map((column, i) => h("th", { scope: "col", ...style[i] }, column.name)))),
		h("tbody", {}, rows.map(row =>
			h("tr", {}, row.map((cell, i) => h("td", style[i], cell)))))));
}

/**
 * A button that asks again, in place, before it acts.
 * @param {string} text
 * @param {string} question
 * @param {() => unknown} act
 * @param {"primary" | ""} style
 */
export function guardedButton(text, question, act, style) {
	const place = h("span", { class: "row" });
	const first = button(text, () => {
		const cancel = button("Cancel", () => fill(place, first) && first.focus());
		fill(place, h("span", { role: "alert" }, question),
			button(`Yes, ${text.toLowerCase()}`, act, { class: style || "danger" }), cancel);
		cancel.focus();
	}, { class: style });
	return fill(place, first);
}
