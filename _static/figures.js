// Sliders and wipes. A page gives each its frames in a data-frames attribute,
// beside the static figure that stays in place if this script does not run.
(() => {
  "use strict";

  function make(tag, properties = {}, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  }

  function range(name, max, value, update) {
    const input = make("input", { type: "range", min: 0, max, value });
    input.addEventListener("input", () => update(input));
    update(input);
    return make("label", {}, make("span", {}, name), input);
  }

  function slider({ name, frames }, description) {
    const image = make("img", { alt: description });
    const title = make("output");
    const control = range(name, frames.length - 1, 0, (input) => {
      const frame = frames[input.valueAsNumber];
      image.src = frame.src;
      title.value = frame.title;
      input.setAttribute("aria-valuetext", frame.title);
    });
    return [title, make("div", { className: "stage" }, image), control];
  }

  function wipe({ frames, zoom }, description) {
    const images = frames.map(({ src }) => make("img", { src, alt: "" }));
    images[0].alt = description;
    const [edge, lens] = ["edge", "lens"].map((className) =>
      make("div", { className }),
    );
    const stage = make("div", { className: "stage" }, ...images, edge, lens);
    const control = range("wipe", 100, 50, (input) => {
      images[1].style.clipPath = `inset(0 0 0 ${input.value}%)`;
      edge.style.left = `${input.value}%`;
    });

    // The magnifier copies whole pixels of both images, with no smoothing.
    let [top, left, size] = zoom ?? [0, 0, 32];
    const views = frames.map(({ title }) => {
      const canvas = make("canvas", { width: size, height: size, role: "img" });
      canvas.setAttribute("aria-label", `Detail of: ${title}`);
      return canvas;
    });
    function magnify(row, column) {
      const { naturalWidth: width, naturalHeight: height } = images[0];
      top = Math.max(0, Math.min(Math.round(row), height - size));
      left = Math.max(0, Math.min(Math.round(column), width - size));
      Object.assign(lens.style, {
        top: `${(100 * top) / height}%`,
        left: `${(100 * left) / width}%`,
        width: `${(100 * size) / width}%`,
        height: `${(100 * size) / height}%`,
      });
      views.forEach((canvas, i) =>
        canvas.getContext("2d").drawImage(images[i], -left, -top),
      );
    }
    Promise.all(images.map((image) => image.decode())).then(() =>
      magnify(top, left),
    );

    function point(event) {
      if (!event.buttons) return;
      const box = stage.getBoundingClientRect();
      const scale = images[0].naturalWidth / box.width;
      magnify(
        (event.clientY - box.top) * scale - size / 2,
        (event.clientX - box.left) * scale - size / 2,
      );
    }
    stage.addEventListener("pointerdown", point);
    stage.addEventListener("pointermove", point);
    stage.addEventListener("keydown", (event) => {
      const move = {
        ArrowUp: [-4, 0],
        ArrowDown: [4, 0],
        ArrowLeft: [0, -4],
        ArrowRight: [0, 4],
      }[event.key];
      if (!move) return;
      event.preventDefault();
      event.stopPropagation(); // Sphinx would turn the page
      magnify(top + move[0], left + move[1]);
    });
    const help = "Tap the picture, or use the arrow keys, to move the magnifier.";
    Object.assign(stage, { tabIndex: 0, role: "group", ariaLabel: help });

    const details = views.map((canvas, i) =>
      make("div", {}, make("span", {}, frames[i].title), canvas),
    );
    return [
      make("output", {}, `${frames[0].title} | ${frames[1].title}`),
      stage,
      control,
      make("div", { className: "details" }, ...details),
      make("small", {}, help),
    ];
  }

  document.addEventListener("DOMContentLoaded", () => {
    for (const holder of document.querySelectorAll("[data-frames]")) {
      const figure = JSON.parse(holder.dataset.frames);
      const still = holder.parentElement.querySelector("img");
      holder.append(...{ slider, wipe }[figure.kind](figure, still.alt));
      holder.className = `playable ${figure.kind}`;
      still.classList.add("still");
    }
    // myst-nb gives these a spoken name that differs from their text.
    for (const summary of document.querySelectorAll("article summary")) {
      summary.removeAttribute("aria-label");
    }
    // Docutils calls the bibliography a list, but not its entries items.
    for (const entry of document.querySelectorAll(".citation-list > *")) {
      entry.setAttribute("role", "listitem");
    }
    // What scrolls sideways must be reachable by keyboard. The theme takes
    // that away from code that happens to be folded when it looks.
    const reach = (box) => box.tabIndex < 0 && (box.tabIndex = 0);
    const watch = new MutationObserver((changes) =>
      changes.forEach(({ target }) => reach(target)),
    );
    for (const box of document.querySelectorAll("article :is(pre, div.math)")) {
      reach(box);
      watch.observe(box, { attributeFilter: ["tabindex"] });
    }
  });
})();
