// The page of an app that has installed the package. It does the main job and shows what came of it.

import { createEngine } from "ridgeprint";
import "ridgeprint/capture";

async function job() {
  const engine = await createEngine();
  const print = async (name) => engine.extract(await (await fetch(`/${name}.png`)).blob());
  const [first, second, impostor] = await Promise.all(["first", "second", "impostor"].map(print));

  const vault = await engine.openVault("staff");
  await vault.enroll("ada", [first]);
  let named = "kept";
  const gallery = await engine.openGallery("visitors").catch((error) => {
    named = error.code;
    return engine.openGallery();
  });
  await gallery.add("ada", first);
  await gallery.add("impostor", impostor);

  const result = {
    named,
    camera: document.createElement("ridgeprint-camera").state,
    compared: [(await engine.compare(first, second)).match, (await engine.compare(first, impostor)).match],
    verified: [(await vault.verify("ada", second)).match, (await vault.verify("ada", impostor)).match],
    found: (await gallery.search(second)).filter(({ match }) => match).map(({ id }) => id),
  };
  // Another test's server may be given this port, and so this origin's storage.
  await Promise.all([vault.destroy(), gallery.destroy()]);
  return result;
}

job()
  .catch((error) => ({ error: String(error) }))
  .then((result) => (document.querySelector("output").textContent = JSON.stringify(result)));
