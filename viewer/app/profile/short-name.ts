// The part of a C++ or Rust name that tells which function it is: no return type, template
// arguments, parameters or qualifiers. A name that is not understood stays whole.

// First come the places where a bracket or a space is part of a word.
const TOKENS =
  /\boperator(?:\(\)|[<>=!+\-*/%&|^~[\],]+ ?| [\w ]+)|\{unnamed type#\d+\}|\[abi:\w+\]|->|\w+|[^]/g;
const PLACE = / \([^()]*:\d+\)$/;

// Leaves "()" for each list of parameters.
function withoutBrackets(name: string): string[] | undefined {
  const kept: string[] = [];
  let parentheses = 0;
  let angles = 0;
  for (const token of name.match(TOKENS) ?? []) {
    const isOutside = !parentheses && !angles;
    if (token === "(") parentheses++;
    else if (token === ")") parentheses--;
    else if (token === "<" && !parentheses) angles++;
    else if (token === ">" && !parentheses) angles--;
    if (parentheses < 0 || angles < 0) return undefined;
    if (isOutside && token !== "<" && !token.startsWith("[abi:"))
      kept.push(token === "(" ? "()" : token.trimEnd() || " ");
  }
  return parentheses || angles ? undefined : kept;
}

export function shortName(name: string): string {
  const place = PLACE.exec(name)?.[0] ?? "";
  const code = name.slice(0, name.length - place.length);
  // Go's "package.(*Type).Method" is short already, and Rust's "<Type as Trait>" is the name.
  if (!/[<(]/.test(code) || code.includes(".(*") || code.startsWith("<")) return name;
  const tokens = withoutBrackets(code.replaceAll("(anonymous namespace)::", "")) ?? [];
  let short = "";
  let followsParameters = false;
  for (const token of tokens) {
    if (token === "()") followsParameters = short !== "";
    else if (token === ":" || token === "#") followsParameters = false;
    if (token === "()" || followsParameters) continue;
    short = token === " " ? "" : short + token;
  }
  return short ? short + place : name;
}
