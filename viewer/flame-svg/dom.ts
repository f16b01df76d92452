// Elements are only ever built from attributes and text nodes, never from markup.

type Attributes = Record<string, string | number>;
type Content = (Node | string)[];

export function setAttributes(element: Element, attributes: Attributes): void {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
}

function create(namespace: string, tag: string, attributes: Attributes, content: Content) {
  const element = document.createElementNS(namespace, tag);
  setAttributes(element, attributes);
  element.append(...content);
  return element;
}

export function svg(tag: string, attributes: Attributes, ...content: Content): SVGElement {
  return create("http://www.w3.org/2000/svg", tag, attributes, content) as SVGElement;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes,
  ...content: Content
): HTMLElementTagNameMap[Tag] {
  const element = create("http://www.w3.org/1999/xhtml", tag, attributes, content);
  return element as HTMLElementTagNameMap[Tag];
}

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
