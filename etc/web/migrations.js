// The Migrations page: status, plan and apply.

import { adminPage, headings } from "./admin.js";
import { badge, card, code, disclosure, empty, guardedButton, h, table } from "./dom.js";
import { counted } from "./format.js";

/** @import { Act } from "./admin.js" */
/** @import { Child } from "./dom.js" */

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
