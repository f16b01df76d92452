// What the keys do on a function's page, and the pointer in its listing.
import type { Context } from "../context";
import { editOnRightClick } from "../profile/editor";
import type { CodeListing } from "./code-listing";
import { followJump, nextHottest, stepAside, stepEdge, stepRow } from "./code-moves";
import type { FlowGraph } from "./flow-graph";
import type { FlowScene } from "./flow-scene";

export const GROUP = "Functions";
export const ZOOM_STEP = 1.4;

const ARROWS: Record<string, string | undefined> = {
  ArrowLeft: "h",
  ArrowDown: "j",
  ArrowUp: "k",
  ArrowRight: "l",
};

export class CodeInput {
  constructor(
    private readonly context: Context,
    private readonly listing: CodeListing,
    private readonly graph: FlowGraph,
  ) {
    this.followPointer();
    this.addKeys();
  }

  readonly chooseNextHottest = (): void => {
    const { scene } = this;
    if (scene) this.choose(nextHottest(scene.code, this.chosen(scene)));
  };

  // While another function is on its way, what is shown is no guide to where a key leads.
  private get scene(): FlowScene | undefined {
    return this.graph.element.closest('[aria-busy="true"]') ? undefined : this.graph.scene;
  }

  private chosen({ code }: FlowScene): number | undefined {
    const { at } = this.context.store.state;
    return at !== undefined && at < code.blockOf.length ? at : undefined;
  }

  // A jump is a step of its own for Back.
  private choose(at: number | undefined, isJump = false): void {
    if (at !== undefined) this.context.store.set({ at }, isJump ? undefined : "choose code");
  }

  private followPointer(): void {
    const { listing, graph } = this;
    listing.element.addEventListener("click", (event) => {
      this.choose(listing.instructionUnder(event));
    });
    editOnRightClick(this.context, listing.element, (event) => {
      const at = listing.instructionUnder(event);
      return at === undefined ? undefined : graph.scene?.code.placeOf[at];
    });
  }

  private move(pressed: string): void {
    const { scene } = this;
    if (!scene) return;
    const key = ARROWS[pressed] ?? pressed;
    const step = key === "j" || key === "l" ? 1 : -1;
    const at = this.chosen(scene);
    if (at === undefined) this.choose(0);
    else if (key === "h" || key === "l") this.choose(stepAside(scene, at, step));
    else if (document.activeElement === this.graph.element) this.choose(stepEdge(scene, at, step));
    else this.choose(stepRow(scene.code, at, step));
  }

  private readonly follow = ({ key }: KeyboardEvent): void => {
    const { scene } = this;
    const at = scene && this.chosen(scene);
    if (key === "Enter" && scene && at !== undefined) this.choose(followJump(scene.code, at), true);
  };

  private addKeys(): void {
    const { graph, listing } = this;
    // Elsewhere, Enter belongs to the button that has the focus.
    for (const { element } of [graph, listing]) element.addEventListener("keydown", this.follow);
    const move = ({ key }: KeyboardEvent) => {
      this.move(key);
    };
    const swap = () => {
      (document.activeElement === graph.element ? listing : graph).element.focus();
    };
    const zoom = ({ key }: KeyboardEvent) => {
      const { scene } = this;
      if (key === "0") graph.fit();
      else if (key !== "z") graph.zoom(key === "w" ? ZOOM_STEP : 1 / ZOOM_STEP);
      else if (scene) graph.zoomTo(scene.code.blockOf[this.chosen(scene) ?? 0]);
    };
    const shortcuts = [
      { keys: ["j", "k", "ArrowDown", "ArrowUp"], text: "Next row, or heaviest edge", run: move },
      { keys: ["h", "l", "ArrowLeft", "ArrowRight"], text: "The block to the side", run: move },
      { keys: ["g"], text: "Between the listing and the graph", run: swap },
      { keys: ["Enter"], text: "Follow the block's jump" },
      { keys: ["n"], text: "The next hottest block", run: this.chooseNextHottest },
      { keys: ["w", "s", "z", "0"], text: "Zoom in, out, to the block, to all", run: zoom },
    ];
    const part = listing.element;
    this.context.shortcuts.add(...shortcuts.map((one) => ({ ...one, group: GROUP, part })));
  }
}
