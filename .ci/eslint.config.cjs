const { recommended } = require("@eslint/js").configs;
const { browser } = require("globals");

module.exports = [recommended, { languageOptions: { sourceType: "script", globals: browser } }];
