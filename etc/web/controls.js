// The controls of a query's form.  Each writes to the state as it is changed.

import { button, field, fill, h, options } from "./dom.js";
import { duration } from "./format.js";

/** @import { Child } from "./dom.js" */
/** @import { State } from "./state.js" */

/**
 * @template {string} Key
 * @param {Record<Key, string>} owner
 * @param {Key} key
 * @param {Record<string, string | boolean>} attributes
 */
export function textInput(owner, key, attributes = {}) {
	const input = h("input", { name: key, value: owner[key] ?? "", autocomplete: "off",
		spellcheck: "false", autocapitalize: "off", input: () => { owner[key] = input.value; },
		...attributes });
	return input;
}

/**
 * @template {string} Key
 * @param {Record<Key, string>} owner
 * @param {Key} key
 * @param {string[][]} choices
 * @param {Record<string, string>} attributes
 */
export function choice(owner, key, choices, attributes = {}) {
	const select = h("select",
		{ name: key, change: () => { owner[key] = select.value; }, ...attributes },
		options(choices, owner[key]));
	return select;
}

/** @param {string} id @param {string[][]} choices */
export const suggestions = (id, choices) =>
	h("datalist", { id }, choices.map(([value, label]) => h("option", { value }, label)));

/** @param {State} state @param {string} placeholder for an empty start */
export function rangeFields(state, placeholder) {
	const lengths = ["15m", "1h", "6h", "24h", "7d", "30d", "90d"].map(length => [length]);
	const title = "A length of time ago, such as 1h, or a date in UTC, such as 2026-01-31 12:30";
	return h("div", { class: "pair" },
		field("Since", textInput(state, "since", { list: "lengths", placeholder, title })),
		field("Until", textInput(state, "until", { list: "lengths", placeholder: "now", title })),
		suggestions("lengths", lengths));
}

/** @param {State} state @param {string} unset the label for no choice */
export function intervalField(state, unset) {
	const steps = [10, 60, 300, 900, 3600, 21600, 86400].map(n => [String(n), duration(n)]);
	return field("Interval", choice(state, "interval", [["", unset], ...steps]));
}

/**
 * A list to which rows can be added.
 * @template Item
 * @param {string} title
 * @param {string} noun
 * @param {Item[]} items
 * @param {() => Item} blank
 * @param {(item: Item) => Child[]} controls
 */
export function editableList(title, noun, items, blank, controls) {
	const rows = h("div", { class: "items" });
	const row = (/** @type {Item} */ item) => {
		const element = h("div", { class: `item ${noun}` }, controls(item), button("×", () => {
			items.splice([...rows.children].indexOf(element), 1);
			element.remove();
			add.focus();
			add.form?.requestSubmit();
		}, { class: "remove", "aria-label": `Remove this ${noun}` }));
		return element;
	};
	const add = button("+ Add", () => {
		const item = blank(), element = row(item);
		items.push(item);
		rows.append(element);
		/** @type {HTMLElement} */ (element.firstChild).focus();
	}, { class: "add", "aria-label": `Add ${noun}` });
	return h("div", { role: "group", "aria-label": title, class: "list" },
		h("div", { class: "heading" }, h("span", {}, title), add), fill(rows, items.map(row)));
}
