// The pages that administer an installation.

import { badge, button, card, code, disclosure, empty, guardedButton, h, table } from "./dom.js";
import { counted, dateTime, duration } from "./format.js";
import { Output } from "./results.js";
import { call } from "./server.js";

/** @import { Child } from "./dom.js" */

/**
 * @typedef {(method: string, path: string, body?: object) => Promise<void>} Act
 *   Calls a route that answers as the page's own does, and shows that.
 */

/** @param {string[]} names */
const headings = (...names) => names.map(name => ({ name }));

/**
 * A page that shows what one route answers.
 * @param {string} path
 * @param {string} purpose
 * @param {(reply: any, act: Act) => Child[]} show
 */
function adminPage(path, purpose, show) {
	return async (/** @type {AbortSignal} */ leaving) => {
		const output = new Output(leaving);
		/** @type {Act} */
		const act = (method, target, body) =>
			output.load(async signal => show(await call(method, target, body, signal), act));
		act("GET", path);
		return [h("div", { class: "page" },
			h("div", { class: "summary" }, h("p", {}, purpose),
				button("Refresh", () => act("GET", path))),
			output.element)];
	};
}

/**
 * @typedef {object} Change
 * @property {string} node
 * @property {string} object
 * @property {string} what
 * @property {keyof typeof RISKS} risk
 * @property {boolean} drift
 * @property {string | null} failure
 * @typedef {{name: string, cluster: string, shard: number, version: string, tables: number}} Site
 * @typedef {{nodes: Site[], changes: Change[], applied?: Change[], sql: string}} Migration
 */

const RISKS = /** @type {const} */ ({
	safe: ["safe", "good"],
	incidental: ["safe", "good"],
	destroys: ["destroys data", "bad"],
	leftover: ["left over", "warning"],
	blocked: ["needs a person", "bad"],
	remark: ["remark", "plain"],
});

/** @param {Change[]} changes @param {(change: Change) => Child} verdict */
const changeTable = (changes, verdict) => table(headings("", "Object", "Difference", "Node"),
	changes.map(c =>
		[verdict(c), c.object, h("span", { class: "prose" }, c.failure ?? c.what), c.node]));

/** @param {Change[]} changes @param {string} sql @param {Act} act */
function migrationPlan(changes, sql, act) {
	const safe = changes.filter(change => change.risk === "safe").length;
	const held = changes.some(change => /destroys|leftover/.test(change.risk));
	return card("Plan",
		safe > 0 && h("p", {}, guardedButton("Apply", `Make ${counted(safe, "safe change")}?`,
			() => act("POST", "migrations"), "primary")),
		changeTable(changes, ({ risk }) => badge(RISKS[risk][0], RISKS[risk][1])),
		held && h("p", { class: "note" }, "This page drops nothing. For that, run ",
			h("code", {}, "snuba-migrate up --allow-drop"), "."),
		disclosure("SQL", () => [code(sql.trimEnd())]));
}

export const migrationsPage = adminPage("migrations",
	"How each ClickHouse node differs from the catalog.",
	(/** @type {Migration} */ { nodes, changes, applied, sql }, act) => {
		const state = (/** @type {Site} */ node) => {
			const count = changes.filter(c => c.drift && c.node === node.name).length;
			return count ? badge(counted(count, "difference"), "warning")
				: badge("current", "good");
		};
		return [
			card("Nodes", table(headings("State", "Node", "Cluster", "Shard", "Version", "Tables"),
				nodes.map(n =>
					[state(n), n.name, n.cluster, `${n.shard}`, n.version, `${n.tables}`]))),
			!!applied?.length && card("Applied", changeTable(applied, change =>
				change.failure ? badge("refused", "bad") : badge("mended", "good"))),
			changes.length ? migrationPlan(changes, sql, act)
				: empty("Nothing to migrate", "Every node has what the catalog declares."),
		];
	});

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
