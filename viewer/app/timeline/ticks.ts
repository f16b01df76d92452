// Round numbers for the scales, and moments written with as many digits as a scale tells apart.
import type { Axis } from "./axis";

const TIME_UNITS = ["ns", "us", "ms", "s"];
const TICK_SPACING = 104; // holds a label with nine decimals

// The least of 1, 2, 5, 10, 20 and so on that is at least `least`.
function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, least)));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

// A power of two, whose multiples stay round from one unit of size to the next.
export function roundSize(least: number): number {
  return 2 ** Math.ceil(Math.log2(Math.max(1, least)));
}

export function tickStep(axis: Axis): number {
  return roundStep((axis.length * TICK_SPACING) / axis.width);
}

export function multiplesInView({ visible }: Axis, step: number): number[] {
  const first = Math.ceil(visible.start / step);
  const length = Math.floor(visible.end / step) - first + 1;
  return Array.from({ length }, (_, index) => (first + index) * step);
}

// In the unit that suits `largest`, so that the labels of one scale agree.
export function formatMoment(time: number, resolution: number, largest = time): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, largest)) / 3));
  const decimals = Math.max(0, 3 * power - Math.floor(Math.log10(Math.max(1, resolution))));
  return `${(time / 1000 ** power).toFixed(decimals)} ${TIME_UNITS[power]}`;
}

// To the pixel.
export function momentText(axis: Axis, time: number): string {
  return formatMoment(time, axis.length / axis.width);
}
