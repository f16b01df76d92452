// Opens a line in the user's editor.
import { isExported, openInEditor } from "../api";
import type { Context } from "../context";
import { placeText } from "../places";
import { showNotice } from "../shell/overlays";

export interface Place {
  file: string;
  line: number;
}

async function open({ recording }: Context, place: Place): Promise<string> {
  if (!recording.has_editor)
    return "No editor is set. Start wick view with --editor COMMAND, or set WICK_EDITOR.";
  if (!place.file) return "The recording has no source file for this.";
  await openInEditor(place.file, Math.max(1, place.line));
  return `Sent ${placeText(place)} to your editor.`;
}

// Where `placeOf` finds nothing, the browser shows its own menu.
export function editOnRightClick(
  context: Context,
  element: HTMLElement,
  placeOf: (event: MouseEvent) => Place | undefined,
): void {
  if (isExported) return;
  element.addEventListener("contextmenu", (event) => {
    const place = placeOf(event);
    if (!place) return;
    event.preventDefault();
    open(context, place).then(showNotice, (error: unknown) => {
      showNotice(`Not opened: ${error instanceof Error ? error.message : String(error)}`);
    });
  });
}
