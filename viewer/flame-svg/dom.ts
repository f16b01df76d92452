// Finds things in the picture.

export function byId(id: string): Element {
  const element = document.getElementById(id);
  if (!element) throw new Error(`it has no element "${id}"`);
  return element;
}

// The part of the picture that is in the window, in the picture's coordinates.
export function visibleArea() {
  const { left, top, width, height } = byId("flame").getBoundingClientRect();
  // The margin leaves room for scroll bars, which the window's size includes.
  const margin = 16;
  return {
    originX: left,
    originY: top,
    left: Math.max(0, -left),
    top: Math.max(0, -top),
    right: Math.min(width, window.innerWidth - margin - left),
    bottom: Math.min(height, window.innerHeight - margin - top),
  };
}
