// Colours comments, strings, numbers and keywords. It sees one line at a time, so that a long file
// costs no more than a short one, and so it only guesses at the inside of a block comment.
import { html } from "../../shared/elements";

const COMMON = "break catch const continue do else false for if return struct true try while";
const C_WORDS =
  "auto bool case char class constexpr default delete double enum extern float fn impl inline " +
  "int let long match mut namespace new nullptr operator private protected pub public sizeof " +
  "static switch template throw typedef typename union unsigned using virtual void";
const SCRIPT_WORDS =
  "abstract begin class def elif elseif end export finally function global import in let local " +
  "macro module mutable nothing quote using where";

const STRING = String.raw`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'`;
const NUMBER = String.raw`\b\d[\w.]*`;
const LOOKS = ["comment", "string", "literal", "keyword"];

function grammar(comment: string, marked: string, words: string): RegExp {
  const keyword = String.raw`${marked}|\b(?:${`${COMMON} ${words}`.replaceAll(" ", "|")})\b`;
  return new RegExp(`(${comment})|(${STRING})|(${NUMBER})|(${keyword})`, "g");
}

const C_COMMENT = String.raw`//.*|/\*.*?(?:\*/|$)|^\s+\*(?:[ /].*|$)`;
const C_LIKE = grammar(C_COMMENT, String.raw`^#\s*\w+`, C_WORDS);
const SCRIPT = grammar("#.*", String.raw`@\w+`, SCRIPT_WORDS);

export function highlight(text: string, file: string): (Node | string)[] {
  const parts: (Node | string)[] = [];
  let end = 0;
  for (const match of text.matchAll(/\.(jl|py|rb)$/.test(file) ? SCRIPT : C_LIKE)) {
    const look = LOOKS[match.indexOf(match[0], 1) - 1];
    parts.push(text.slice(end, match.index), html("span", { class: look }, match[0]));
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}
