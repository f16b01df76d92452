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
