// The frame around the pages: logging in, and following the URL.

import { sweepCharts } from "./charts.js";
import { doctorPage } from "./doctor.js";
import { button, code, failure, field, fill, h } from "./dom.js";
import { explorePage } from "./explore.js";
import { migrationsPage } from "./migrations.js";
import { isLoggedIn, logIn, logOut } from "./server.js";
import { settingsPage } from "./settings.js";
import { currentPage } from "./state.js";
import { subscriptionsPage } from "./subscriptions.js";
import { queryPage } from "./typed.js";

/** @import { Child } from "./dom.js" */

/** @type {[string, (leaving: AbortSignal) => Promise<Child[]>][]} */
const PAGES = [
	["Explore", explorePage],
	["Query", queryPage],
	["Doctor", doctorPage],
	["Migrations", migrationsPage],
	["Subscriptions", subscriptionsPage],
	["Settings", settingsPage],
];

const logo = () => h("img", { src: "web/icon.svg", alt: "", width: "24", height: "24" });
const links = PAGES.map(([title]) => h("a", { href: `#${title.toLowerCase()}` }, title));
const main = h("main");
const header = h("header", { class: "top" },
	button("Skip to the results", () => document.getElementById("output")?.focus(),
		{ class: "skip" }),
	h("span", { class: "brand" }, logo(), "Snuba"),
	h("nav", { "aria-label": "Pages" }, links),
	button("Log out", logOut, { class: "quiet" }));

let visit = new AbortController();

/** @param {Error} [trouble] */
function showLogin(trouble) {
	const token = h("input",
		{ type: "password", name: "token", required: true, autocomplete: "off" });
	const submit = (/** @type {Event} */ event) => {
		event.preventDefault();
		logIn(token.value.trim(), "that is not this server's token").then(route, showLogin);
	};
	document.title = "Log in · Snuba";
	fill(document.body, h("main", {}, h("form", { class: "card login", submit },
		h("h1", { class: "brand" }, logo(), "Log in to Snuba"),
		trouble && failure(trouble),
		h("p", {}, "Open the link that this prints on the server:"),
		code(`snuba-api --link --listen ${location.host}`),
		field("Or give the API's token", token),
		h("button", { class: "primary" }, "Log in"))));
	token.focus();
}

/** Trade a link's pass for a session, and keep it out of the history. @param {string} pass */
function followLink(pass) {
	history.replaceState(null, "", location.pathname);
	return logIn(pass, "this link has expired, or is for another server")
		.then(route, error => isLoggedIn() ? route() : showLogin(error));
}

/** @returns {Promise<void>} */
async function route() {
	visit.abort();
	const { signal } = visit = new AbortController();
	if (location.hash.startsWith("#login="))
		return followLink(location.hash.slice("#login=".length));
	if (!isLoggedIn())
		return showLogin();
	const index = Math.max(links.findIndex(link => link.hash === `#${currentPage()}`), 0);
	const [title, page] = PAGES[index];
	document.title = `${title} · Snuba`;
	links.forEach((link, i) => link.setAttribute("aria-current", i === index ? "page" : "false"));
	if (!header.isConnected)
		fill(document.body, header, main);
	main.setAttribute("aria-busy", "true");
	const content = await page(signal)
		.catch(error => [h("div", { class: "page" },
			failure(error, h("p", {}, button("Try again", route))))]);
	if (signal.aborted)
		return;
	fill(main, h("h1", { class: "hidden" }, title), content).setAttribute("aria-busy", "false");
	sweepCharts();
}

addEventListener("hashchange", route);
addEventListener("logout", route);
addEventListener("keydown", event => {
	if (event.key === "Enter" && (event.ctrlKey || event.metaKey))
		document.forms.namedItem("query")?.requestSubmit();
});
route();
