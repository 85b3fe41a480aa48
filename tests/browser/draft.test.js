import assert from "node:assert/strict";
import { test } from "node:test";
import { appended, completed, tagAt } from "../../api/web/draft.js";

/**
 * @param {string} draft
 * @param {import("../../api/web/draft.js").Edit} edit
 */
const applied = (draft, { start, end, text }) => draft.slice(0, start) + text + draft.slice(end);

/** @param {string} marked A draft with `|` at the caret. */
function typing(marked) {
  const draft = marked.replace("|", "");
  const span = tagAt(draft, marked.indexOf("|"));
  return span && { tag: draft.slice(span.start, span.end), result: applied(draft, completed(draft, span, "Heron")) };
}

test("the tag at the caret is found in any script", () => {
  const cases = { "a #|": "#", "(#he|ro)": "#hero", "#ציפ|": "#ציפ", "今日は＃天|": "＃天", "🐦 #पक्षी|": "#पक्षी" };
  for (const [marked, tag] of Object.entries(cases)) assert.equal(typing(marked)?.tag, tag, marked);
});

test("a sign inside a word, an address or an entity starts no tag", () => {
  for (const marked of ["C#|", "https://example.org/#to|", "&#3|", "|#bird", "#bird |"]) {
    assert.equal(typing(marked), undefined, marked);
  }
});

test("completing replaces the whole tag and never doubles a space", () => {
  assert.equal(typing("a #h|")?.result, "a #Heron ");
  assert.equal(typing("a #h|e flew")?.result, "a #Heron flew");
  assert.equal(typing("a #h|, too")?.result, "a #Heron, too");
});

test("a completed tag is parted from a word before it, so that the service reads it", () => {
  assert.equal(typing("今日は＃天|")?.result, "今日は #Heron ");
  assert.equal(typing("(#h|)")?.result, "(#Heron)");
});

test("an added tag stands apart from the draft", () => {
  const cases = {
    "": "#Heron ",
    look: "look #Heron ",
    "look\n": "look\n#Heron ",
    "look #": "look #Heron ",
    "C#": "C# #Heron ",
  };
  for (const [draft, result] of Object.entries(cases)) assert.equal(applied(draft, appended(draft, "Heron")), result);
});
