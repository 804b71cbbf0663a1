// The Subscriptions page.

import { adminPage, headings } from "./admin.js";
import { badge, card, code, disclosure, empty, guardedButton, h, table } from "./dom.js";
import { counted, dateTime, duration } from "./format.js";

/** @import { Act } from "./admin.js" */

/**
 * @typedef {object} Subscription
 * @property {string} id
 * @property {string} entity
 * @property {string} query
 * @property {number} window
 * @property {number} resolution
 * @property {keyof typeof STATES} state
 * @property {number} last
 * @property {string} why
 */

/** Worst first. */
const STATES = /** @type {const} */ ({
	failing: "bad", overdue: "bad", firing: "warning", "never run": "plain", ok: "good",
});

/** @param {Subscription} s @param {Act} act */
function subscriptionRow(s, act) {
	const remove = () => act("DELETE", `subscriptions/${s.id.split("/")[1]}`);
	return [
		badge(s.state, STATES[s.state]),
		s.entity,
		h("div", { class: "prose" }, disclosure(s.query || s.id, () => [code(s.why.trimEnd()),
			guardedButton("Remove", "Remove it for good?", remove, "")])),
		duration(s.resolution),
		duration(s.window),
		s.last ? dateTime(s.last) : "never",
	];
}

export const subscriptionsPage = adminPage("subscriptions",
	"Scheduled queries, worst first. Open one to see its last result and what it waits for.",
	(/** @type {{subscriptions: Subscription[]}} */ { subscriptions }, act) => {
		const order = Object.keys(STATES);
		subscriptions.sort((a, b) => order.indexOf(a.state) - order.indexOf(b.state));
		return [subscriptions.length ? card(counted(subscriptions.length, "subscription"),
			table(headings("State", "Entity", "Query", "Every", "Window", "Last period (UTC)"),
				subscriptions.map(s => subscriptionRow(s, act))))
			: empty("No subscriptions", "Sentry's metric alerts appear here, as do those from ",
				h("code", {}, "snuba-subscribe add"), ".")];
	});
