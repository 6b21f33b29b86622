import { find, part } from "./dom.js";

const dialog = find(document, "#confirmation", HTMLDialogElement);

/** Asks before something that cannot be undone. Enter and Escape both decline. */
export function confirmed(question: string, consequence: string, action: string): Promise<boolean> {
  part(dialog, "h2").textContent = question;
  part(dialog, "p").textContent = consequence;
  part(dialog, "[value=yes]").textContent = action;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

/**
 * Makes a double click one press. Its second half would land on whatever the first had put under the
 * pointer: the next row's button, or a confirmation. Samples are meant to be pressed in quick succession.
 */
export function ignoreSecondClicks(): void {
  const ignore = (event: MouseEvent): void => {
    const control = event.target instanceof Element && event.target.closest("button, .zone");
    if (event.detail < 2 || !control || control.matches("[data-samples]")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  document.addEventListener("click", ignore, { capture: true });
}
