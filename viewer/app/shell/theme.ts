// Light and dark. The colours are variables of theme.css, so that canvases and elements agree.

export const SERIES_COUNT = 8;
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const listeners: (() => void)[] = [];
const colours = new Map<string, string>();

function apply(isDark: boolean): void {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  colours.clear();
  for (const listener of listeners) listener();
}

export function followSystemTheme(): void {
  apply(prefersDark.matches);
  prefersDark.addEventListener("change", () => {
    apply(prefersDark.matches);
  });
}

export function isDark(): boolean {
  return document.documentElement.dataset.theme === "dark";
}

export function toggleTheme(): void {
  apply(!isDark());
}

export function onThemeChange(listener: () => void): void {
  listeners.push(listener);
}

// `name` is a variable without its dashes, such as "text".
export function colour(name: string): string {
  const value =
    colours.get(name) ??
    getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
  colours.set(name, value);
  return value;
}

// The variable for the nth of several things that must be told apart.
export function seriesName(index: number): string {
  return `series-${index % SERIES_COUNT}`;
}
