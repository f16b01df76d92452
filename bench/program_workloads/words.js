// Optimised and interpreted code, regular expressions, JSON, the collector and the thread pool.
const crypto = require("crypto");
const util = require("util");
const zlib = require("zlib");

function tree(depth, name) {
  return { name, children: depth ? [0, 1, 2].map((n) => tree(depth - 1, `${name} w${n}`)) : [] };
}

function countWords(text) {
  const counts = new Map();
  for (const [word] of text.matchAll(/\w+/g)) counts.set(word, (counts.get(word) ?? 0) + 1);
  return [...counts].sort(([left], [right]) => left.localeCompare(right));
}

async function main() {
  const hash = crypto.createHash("sha256");
  for (let round = 0; round < 60; round++) {
    const text = JSON.stringify(tree(8, `round${round}`));
    hash.update(util.inspect([JSON.parse(text), countWords(text)], { depth: 8 }));
    hash.update(await util.promisify(zlib.gzip)(text));
  }
  console.log(hash.digest("hex"));
}

main();
