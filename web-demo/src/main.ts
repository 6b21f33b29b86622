import { type Backend, createEngine } from "ridgeprint";
import { find, messageOf } from "./dom.js";
import { Slot } from "./slot.js";
import { showNotice, showVerdict } from "./verdict.js";

const engineStatus = find(document, "#engine", HTMLElement);
const engine = createEngine({
  backend: (new URLSearchParams(location.search).get("backend") ?? "auto") as Backend,
  assetsUrl: "ridgeprint/",
  onProgress: ({ loaded }) =>
    (engineStatus.textContent = `Loading the model… ${(loaded / 1e6).toFixed(1)} MB`),
});
engine.then(
  ({ backend }) =>
    (engineStatus.textContent = `Running on ${backend === "webgpu" ? "WebGPU" : "the CPU"}, in this tab.`),
  (error: unknown) => {
    engineStatus.textContent = "The model is not loaded.";
    showNotice("failed", "Ridgeprint could not start", messageOf(error));
  },
);

const first = new Slot("First print", engine, () => void judge());
const second = new Slot("Second print", engine, () => void judge());
find(document, "#slots", HTMLElement).append(first.element, second.element);
void judge();

async function judge(): Promise<void> {
  const [a, b] = [first.template, second.template];
  const states = [first.state, second.state];
  if (states.includes("failed"))
    showNotice("failed", "No verdict", "A print could not be used. The reason is beneath it.");
  else if (states.includes("empty"))
    showNotice("waiting", "Waiting for two prints", "Add a print on each side, or try a sample.");
  else showNotice("waiting", "Comparing…", "This takes a moment.");
  if (!a || !b) return;
  try {
    const comparison = await (await engine).compare(a, b);
    if (a === first.template && b === second.template) showVerdict(comparison);
  } catch (error) {
    showNotice("failed", "No verdict", messageOf(error));
  }
}

/** Two files fill both sides. One goes where it was aimed or, failing that, where there is room. */
function place(files: FileList | undefined, target: EventTarget | null): void {
  if (files && files.length > 1) {
    first.accept(files[0]);
    second.accept(files[1]);
    return;
  }
  const aimedAt = [first, second].find((slot) => target instanceof Node && slot.element.contains(target));
  (aimedAt ?? (first.state === "ready" || first.state === "busy" ? second : first)).accept(files?.[0]);
}

document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  place(event.dataTransfer?.files, event.target);
};
document.onpaste = (event) => place(event.clipboardData?.files, event.target);

async function sample(name: string): Promise<File> {
  const response = await fetch(`samples/${name}.png`);
  if (!response.ok) throw new Error(`${response.url} gave HTTP ${String(response.status)}`);
  return new File([await response.blob()], `Synthetic finger ${name.replace("_", ", touch ")}`);
}

for (const button of document.querySelectorAll<HTMLElement>("[data-sample]")) {
  button.onclick = async () => {
    const [a = "", b = ""] = button.dataset.sample?.split(" ") ?? [];
    try {
      const files = await Promise.all([sample(a), sample(b)]);
      first.acceptSample(files[0]);
      second.acceptSample(files[1]);
    } catch (error) {
      showNotice("failed", "The samples could not be loaded", messageOf(error));
    }
  };
}
