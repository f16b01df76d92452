// Names for runs of input, so that the store makes each run one step for Back.

const PAUSE_MS = 500;
const DRAG_PIXELS = 3;

let count = 0;
let lastTime = -Infinity;

export function newGesture(): string {
  lastTime = -Infinity;
  return `timeline ${++count}`;
}

// Wheels and keys do not say when a gesture ends, so a pause does.
export function continuedGesture(event: Event): string {
  const isHeld = event instanceof KeyboardEvent && event.repeat;
  if (!isHeld && event.timeStamp - lastTime > PAUSE_MS) newGesture();
  lastTime = event.timeStamp;
  return `timeline ${count}`;
}

export type DragStep = (event: PointerEvent, gesture: string) => void;

// Calls `step` for each move until the button is released, once it is more than an unsteady click.
export function followDrag(element: HTMLElement, press: PointerEvent, step: DragStep): void {
  const released = new AbortController();
  const { signal } = released;
  let gesture: string | undefined;
  const move = (event: PointerEvent) => {
    if (Math.abs(event.clientX - press.clientX) >= DRAG_PIXELS) gesture ??= newGesture();
    if (gesture) step(event, gesture);
  };
  const release = () => {
    released.abort();
  };
  element.setPointerCapture(press.pointerId);
  element.addEventListener("pointermove", move, { signal });
  for (const name of ["pointerup", "pointercancel", "lostpointercapture"])
    element.addEventListener(name, release, { signal });
}
