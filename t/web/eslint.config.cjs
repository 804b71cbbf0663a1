// ESLint's usual rules, and those that keep stored text from becoming markup or script.
const { recommended } = require("@eslint/js").configs;

const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "srcdoc"];

module.exports = [recommended, {
	rules: {
		"no-undef": "off", // tsc knows the browser's names
		"eqeqeq": "error",
		"no-eval": "error",
		"no-new-func": "error",
		"no-restricted-properties": ["error", ...markup.map(property => ({ property }))],
		"no-var": "error",
		"prefer-const": "error",
		"max-len": ["error", { code: 100, tabWidth: 4 }],
		"quotes": "error",
		"semi": "error",
	},
}];
