export const STYLE = `
  :host { display: grid; gap: 0.6em; --accent: var(--ridgeprint-accent, #11736a); }
  :host([hidden]), [hidden] { display: none !important; }
  [part~="viewfinder"] {
    position: relative; width: 100%; max-height: 55vh; aspect-ratio: var(--shape, 4 / 3);
    overflow: hidden; border-radius: 0.6em; background: #000;
  }
  video, svg { position: absolute; width: 100%; height: 100%; }
  .mirrored > * { scale: -1 1; }
  svg { fill: none; stroke-width: 3px; }
  svg * { vector-effect: non-scaling-stroke; }
  [part~="outline"] { stroke: #fffc; stroke-dasharray: 10 8; filter: drop-shadow(0 0 2px #000); }
  [part~="fingertip"] { stroke: #ffd54a; }
  [part~="usable"] { stroke: #4be38a; }
  [part~="advice"] { min-height: 3em; margin: 0; font-weight: 600; text-align: center; }
  [part~="controls"] { display: flex; flex-wrap: wrap; justify-content: center; gap: 0.5em; }
  button {
    min-height: 44px; padding: 0.5em 1em; border: 1px solid; border-radius: 2em;
    background: none; color: var(--accent); font: inherit; font-weight: 600; cursor: pointer;
  }
`;
