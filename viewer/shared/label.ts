// Cuts a frame's name to the room that it has, by the rules of src/render/svg/svg_label.h.

const FEWEST_COLUMNS = 3;

// East Asian scripts and emoji take two columns; guessing so for their neighbours is harmless.
function characterColumns(character: string): number {
  const code = character.codePointAt(0) ?? 0;
  return code >= 0x2e80 || (code >= 0x1100 && code < 0x1160) ? 2 : 1;
}

function fittingPrefix(text: string, columns: number): string {
  let length = 0;
  for (const character of text) {
    columns -= characterColumns(character);
    if (columns < 0) break;
    length += character.length;
  }
  return text.slice(0, length);
}

function cutLabel(text: string, columns: number): string {
  const isWhole = fittingPrefix(text, columns).length === text.length;
  return isWhole ? text : `${fittingPrefix(text, columns - 1)}…`;
}

export function fitLabel(name: string, label: string, columns: number): string {
  const fits = (text: string) => fittingPrefix(text, columns).length === text.length;
  if (columns < FEWEST_COLUMNS) return "";
  if (fits(name)) return name;
  let rest = label;
  while (!fits(rest)) {
    const separator = rest.indexOf("::");
    // It ends no namespace in a Julia signature, an IPv6 address or a query.
    if (!rest.startsWith("<") && /[([ ]/.test(rest.slice(0, separator)))
      return cutLabel(rest, columns);
    // A lambda or an operator says little without the name before it.
    if (separator < 0 || /^(\{|operator\(|$)/.test(rest.slice(separator + 2, separator + 11))) {
      return cutLabel(rest, columns);
    }
    rest = rest.slice(separator + 2);
  }
  return rest;
}
