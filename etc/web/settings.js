// The Settings page: the runtime settings.

import { adminPage } from "./admin.js";
import { badge, button, card, h } from "./dom.js";
import { amount, sentence } from "./format.js";

/** @import { Act } from "./admin.js" */

/**
 * @typedef {object} Setting
 * @property {string} name
 * @property {string} help
 * @property {number} value
 * @property {number} default
 * @property {boolean} stored
 * @property {number} least
 * @property {number} most
 */

/** @param {Setting} setting @param {Act} act */
function settingForm({ name, help, value, stored, least, most, default: usual }, act) {
	const input = h("input", { id: name, type: "number", value: `${value}`, min: `${least}`,
		max: `${most}`, required: true });
	/** @type {(method: string, body?: number) => Promise<void>} */
	const change = (method, body) => act(method, `settings/${name}`, body)
		.then(() => document.getElementById(name)?.focus());
	const submit = (/** @type {Event} */ event) => {
		event.preventDefault();
		change("PUT", input.valueAsNumber);
	};
	return h("form", { class: "setting", submit },
		h("div", {},
			h("div", { class: "row" }, h("label", { for: name }, name),
				stored && badge("changed", "warning")),
			h("p", { class: "note" }, `${sentence(help)}. By default ${amount(usual)}.`)),
		h("div", { class: "row" }, input, h("button", { "aria-label": `Save ${name}` }, "Save"),
			button("Reset", () => change("DELETE"),
				{ disabled: !stored, "aria-label": `Reset ${name}` })));
}

export const settingsPage = adminPage("settings",
	"Every daemon follows these within a few seconds, with no restart.",
	(/** @type {Setting[]} */ settings, act) =>
		[card("", settings.map(setting => settingForm(setting, act)))]);
