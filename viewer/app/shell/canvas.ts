// A canvas that is as large as CSS makes it and as sharp as the screen, and is drawn at most once
// in a frame: when asked, resized, or the theme changes.
import { html } from "../../shared/elements";
import { onThemeChange } from "./theme";

// In CSS pixels.
export type Paint = (pen: CanvasRenderingContext2D, width: number, height: number) => void;

export class Canvas {
  readonly element: HTMLCanvasElement;
  private isDue = false;

  constructor(
    label: string,
    private readonly paint: Paint,
    onResize?: () => void,
  ) {
    this.element = html("canvas", { role: "img", "aria-label": label });
    new ResizeObserver(() => {
      onResize?.();
      this.draw();
    }).observe(this.element);
    onThemeChange(() => {
      this.redraw();
    });
  }

  redraw(): void {
    if (this.isDue) return;
    this.isDue = true;
    requestAnimationFrame(() => {
      this.isDue = false;
      this.draw();
    });
  }

  private draw(): void {
    const { clientWidth: width, clientHeight: height } = this.element;
    const pen = this.element.getContext("2d");
    if (!pen || !width || !height) return;
    this.element.width = Math.round(width * devicePixelRatio);
    this.element.height = Math.round(height * devicePixelRatio);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `12px ${getComputedStyle(this.element).fontFamily}`;
    pen.textBaseline = "middle";
    this.paint(pen, width, height);
  }
}

// The text, or as much of its start as fits with an ellipsis.
export function fitText(pen: CanvasRenderingContext2D, text: string, width: number): string {
  let length = Math.min(text.length, Math.floor(width / 3));
  while (length > 1) {
    const shown = length === text.length ? text : `${text.slice(0, length)}…`;
    const needed = pen.measureText(shown).width;
    if (needed <= width) return shown;
    length = Math.min(length - 1, Math.floor((length * width) / needed));
  }
  return text.length === 1 && width > 8 ? text : "";
}
