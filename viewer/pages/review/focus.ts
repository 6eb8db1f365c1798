/** A ref for what appears in place of the button that was pressed, so that a keyboard keeps its place. */
export function takeFocus(element: HTMLElement | null): void {
  element?.focus();
}
