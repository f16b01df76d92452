// Keeps one part of the page up with the state: asks only when the question has changed, has one
// request out at a time, and says in the part when it is waiting, empty or has failed.
import { html } from "../shared/elements";
import type { Answers } from "./answers";
import { ask, queryString, type Parameters } from "./api";

// Returns a sentence if the answer has nothing to show.
type Show<Answer> = (answer: Answer, parameters: Parameters) => string | undefined;

export class Loader<Name extends keyof Answers> {
  private readonly message = html("p", { class: "message", role: "status" });
  private wanted: Parameters | undefined;
  private isAsking = false;

  // `part` gets aria-busy, and data-state: "ready", "empty" or "failed".
  constructor(
    private readonly name: Name,
    private readonly part: HTMLElement,
    private readonly show: Show<Answers[Name]>,
  ) {
    part.classList.add("loaded");
    part.append(this.message);
  }

  load(parameters: Parameters): void {
    if (this.wanted && queryString(this.wanted) === queryString(parameters)) return;
    this.wanted = parameters;
    if (!this.isAsking) void this.catchUp();
  }

  private async catchUp(): Promise<void> {
    this.isAsking = true;
    this.part.setAttribute("aria-busy", "true");
    for (let asked; this.wanted && asked !== this.wanted; ) {
      asked = this.wanted;
      try {
        const emptiness = this.show(await ask(this.name, asked), asked);
        this.say(emptiness ? "empty" : "ready", emptiness ?? "");
      } catch (error) {
        this.say("failed", error instanceof Error ? error.message : String(error));
      }
    }
    this.part.setAttribute("aria-busy", "false");
    this.isAsking = false;
  }

  private say(state: string, text: string): void {
    this.part.dataset.state = state;
    this.message.textContent = text.charAt(0).toUpperCase() + text.slice(1);
  }
}
