// The Doctor page: the report of snuba-doctor.

import { adminPage } from "./admin.js";
import { badge, card, code, empty, h } from "./dom.js";
import { sentence } from "./format.js";

/**
 * @typedef {object} Finding
 * @property {string} check
 * @property {"warning" | "error"} severity
 * @property {string} subject
 * @property {string} problem
 * @property {string} advice
 * @property {string} command
 * @typedef {{name: string, status: keyof typeof TONES, reason: string | null}} Check
 */

const TONES = /** @type {const} */ ({
	ok: "good", warning: "warning", error: "bad", skipped: "plain",
});

/** @param {Check} check */
const checkItem = ({ name, status, reason }) => h("li", {},
	h("span", { class: "row" }, h("strong", {}, name), badge(status, TONES[status])),
	reason && h("span", { class: "note" }, sentence(reason)));

/** @param {Finding} finding */
const findingCard = ({ check, severity, subject, problem, advice, command }) => card("",
	h("div", { class: "row" }, badge(severity, TONES[severity]), h("h2", {}, subject),
		h("span", { class: "note" }, check)),
	h("p", {}, `${sentence(problem)}. ${advice}`),
	code(command));

export const doctorPage = adminPage("doctor",
	"What is wrong with this installation, and the command that mends it.",
	(/** @type {{checks: Check[], findings: Finding[]}} */ { checks, findings }) => [
		...findings.filter(finding => finding.severity === "error").map(findingCard),
		...findings.filter(finding => finding.severity !== "error").map(findingCard),
		!findings.length && empty("All is well", "No check has found anything to mend."),
		card("Checks", h("ul", { class: "checks" }, checks.map(checkItem))),
	]);
