// The way from the flame graph's chosen frame, or a table's chosen row, to its machine code.
import type { Context } from "../context";
import type { Frames } from "../profile/frames";
import { shortName } from "../profile/short-name";
import { button } from "../shell/controls";

// A frame's name may end in its line, and a JIT's in its types.
function storedName(stored: string[], frame: string): string | undefined {
  const plain = frame.replace(/ \([^()]*:\d+\)$/, "");
  return stored.includes(plain) ? plain : stored.find((name) => plain.startsWith(`${name}(`));
}

// Inlined code is part of the function that it was inlined into.
function hostName(frames: Frames, name: string, isReversed: boolean): string {
  const { type } = frames.tree;
  let node = frames.widest([...type.keys()].filter((one) => frames.name(one) === name));
  while (node && type[node] === "inlined")
    node = isReversed ? frames.widest(frames.children(node)) : frames.parent[node];
  return node ? frames.name(node) : name;
}

export class CodeLink {
  private name: string | undefined;
  private readonly open = () => {
    const { name } = this;
    this.context.store.set({ page: "functions", function: name, code: undefined, at: undefined });
  };
  readonly element = button("", "", this.open);

  constructor(private readonly context: Context) {
    const { element: part, open: run } = this;
    const text = "The frame's instructions";
    part.className = "code-link clipped";
    part.hidden = true;
    context.shortcuts.add({ group: "Flame graph", keys: ["i"], text, run, part });
  }

  show(frames: Frames): void {
    const { function: chosen, reverse = false } = this.context.store.state;
    const stored = this.context.recording.functions;
    const find = (name: string) => storedName(stored, name);
    this.name = chosen && (find(chosen) ?? find(hostName(frames, chosen, reverse)));
    this.element.hidden = !this.name;
    this.element.textContent = `Instructions of ${shortName(this.name ?? "")} →`;
    this.element.title = `${this.name ?? ""} (I)`;
  }
}
