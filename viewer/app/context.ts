// What each part of the page is given.
import type { Recording } from "./answers";
import type { Shortcuts } from "./shell/shortcuts";
import type { Store } from "./state";

export interface Context {
  recording: Recording;
  store: Store;
  shortcuts: Shortcuts;
}
