// Expected, actual and difference images that zoom and move together, with each pixel's exact values.
//
// A picture is { width, height, channels, value(index, channel), level(index, channel) }: a channel as it is stored,
// and from 0 to 1 as it is drawn.

/** Reads the PNG files that Shaderproof writes. A canvas would multiply by alpha and keep only 8 bits. */
async function decodePng(base64) {
  const file = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const view = new DataView(file.buffer);
  const [width, height, bytes, channels] = [view.getUint32(16), view.getUint32(20), file[24] / 8, { 0: 1, 2: 3, 6: 4 }[file[25]]];
  const parts = [];
  for (let at = 8; at < file.length; at += 12 + view.getUint32(at)) {
    if (view.getUint32(at + 4) === 0x49444154) parts.push(file.subarray(at + 8, at + 8 + view.getUint32(at)));
  }
  const stream = new Blob(parts).stream().pipeThrough(new DecompressionStream("deflate"));
  const filtered = new Uint8Array(await new Response(stream).arrayBuffer());
  const [step, pitch] = [bytes * channels, bytes * channels * width];
  const samples = new Uint8Array(pitch * height);
  for (let y = 0, from = 0, to = 0; y < height; y++) {
    const filter = filtered[from++];
    for (let x = 0; x < pitch; x++, to++) {
      const left = x < step ? 0 : samples[to - step];
      const up = y ? samples[to - pitch] : 0;
      let guess = filter === 1 ? left : filter === 2 ? up : filter === 3 ? (left + up) >> 1 : 0;
      if (filter === 4) {
        const corner = x < step || !y ? 0 : samples[to - pitch - step];
        const [a, b, c] = [Math.abs(up - corner), Math.abs(left - corner), Math.abs(left + up - 2 * corner)];
        guess = a <= b && a <= c ? left : b <= c ? up : corner;
      }
      samples[to] = filtered[from++] + guess;
    }
  }
  const value = (index, channel) => {
    const at = index * step + channel * bytes;
    return bytes === 1 ? samples[at] : samples[at] * 256 + samples[at + 1];
  };
  return { width, height, channels, value, level: (index, channel) => value(index, channel) / (256 ** bytes - 1) };
}

/** Reads a reference in text. Floats are drawn from 0 to 1, integers from 0 to 255, and normalized channels up to their largest. */
function decodeText(text) {
  const [, types, size, ...lines] = text.split("\n");
  const [width, height] = size.split(" ").slice(1).map(Number);
  const range = (type) => (/norm|srgb/.test(type) ? 2 ** (type.match(/\d+/) - type.startsWith("sn")) - 1 : type.includes("int") ? 255 : 1);
  const ranges = types.split(" ").slice(1).map(range);
  const words = lines.join(" ").split(" ");
  const value = (index, channel) => words[index * ranges.length + channel];
  return { width, height, channels: ranges.length, value, level: (index, channel) => value(index, channel) / ranges[channel] };
}

/** Alpha is not drawn, so that it hides no colour. */
function paint({ width, height, channels, level }) {
  const image = new ImageData(width, height);
  for (let index = 0; index < width * height; index++) {
    for (let channel = 0; channel < 3; channel++) {
      const own = channels === 1 ? 0 : channel;
      image.data[4 * index + channel] = own < channels ? 255 * level(index, own) : 0;
    }
    image.data[4 * index + 3] = 255;
  }
  const canvas = h("canvas", { width, height });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

/** `titles` has the word for each role. `start` is the pixel that the failure's message names, if it names one. */
async function showPictures(images, titles, start) {
  const pictures = [];
  for (const role of ["expected", "actual", "difference"]) {
    const image = images.find((image) => image.role === role);
    if (image) pictures.push({ role, ...(image.is_png ? await decodePng(image.data) : decodeText(image.data)) });
  }
  const [width, height] = ["width", "height"].map((side) => Math.max(...pictures.map((picture) => picture[side])));
  const SIZE = 640;
  const fitting = SIZE / Math.max(width, height);
  // `scale` is a pixel's size on a canvas, and `centre` the place in the image that is at the canvas's middle.
  let [scale, centre, pinned, hovered] = [fitting, [width / 2, height / 2], start ?? [0, 0], null];
  const values = h("table.values", { id: "pixel" });

  function draw() {
    const [x, y] = hovered ?? pinned;
    const [left, top] = centre.map((middle) => SIZE / 2 - middle * scale);
    for (const { canvas, painted } of pictures) {
      const pen = canvas.getContext("2d");
      pen.clearRect(0, 0, SIZE, SIZE);
      pen.imageSmoothingEnabled = scale < 1;
      pen.drawImage(painted, left, top, painted.width * scale, painted.height * scale);
      for (const [colour, margin] of [["#000", 6], ["#fff", 3]]) {
        Object.assign(pen, { strokeStyle: colour, lineWidth: 3 });
        pen.strokeRect(left + x * scale - margin, top + y * scale - margin, scale + 2 * margin, scale + 2 * margin);
      }
    }
    const compared = pictures.filter(({ role }) => role !== "difference");
    const rows = compared.map(({ width, height, channels, value }) =>
      Array.from({ length: x < width && y < height ? channels : 0 }, (_, channel) => String(value(y * width + x, channel))));
    const names = compared[0]?.channels === 1 ? ["value"] : ["red", "green", "blue", "alpha"].slice(0, compared[0]?.channels);
    fill(values,
      h("tr", {}, h("th", {}, `Pixel (${x}, ${y})`), names.map((name) => h("th", {}, name))),
      rows.map((row, index) => h("tr", {}, h("th", {}, titles[compared[index].role]),
        row.map((value, channel) => h(value === rows[0][channel] ? "td" : "td.wrong", {}, value)))));
  }

  /** Zooms so that `place` stays where it is on the canvas, as far as the image still fills that. */
  function zoom(factor, place) {
    const next = Math.min(Math.max(scale * factor, fitting), Math.max(SIZE / 4, fitting));
    centre = centre.map((middle, axis) => place[axis] + (middle - place[axis]) * scale / next);
    scale = next;
    move([0, 0]);
  }

  function move(by) {
    centre = [width, height].map((side, axis) => {
      const half = Math.min(SIZE / 2 / scale, side / 2);
      return Math.min(Math.max(centre[axis] + by[axis], half), side - half);
    });
    draw();
  }

  const inside = (place) => [width, height].map((side, axis) => Math.min(Math.max(Math.floor(place[axis]), 0), side - 1));
  const zoomOnPinned = (factor) => zoom(factor, (centre = pinned.map((at) => at + 0.5)));
  for (const picture of pictures) {
    const units = () => SIZE / picture.canvas.clientWidth / scale;
    const placeOf = (event) => [event.offsetX, event.offsetY].map((at, axis) => centre[axis] + at * units() - SIZE / 2 / scale);
    picture.painted = paint(picture);
    picture.canvas = h("canvas", {
      width: SIZE, height: SIZE, tabIndex: 0, ariaLabel: titles[picture.role],
      onpointermove(event) {
        hovered = inside(placeOf(event));
        move(event.buttons ? [-event.movementX * units(), -event.movementY * units()] : [0, 0]);
      },
      onpointerleave() { hovered = null; draw(); },
      onclick(event) { pinned = inside(placeOf(event)); draw(); },
      onwheel(event) {
        // The page scrolls past an image unless that was clicked.
        if (document.activeElement !== picture.canvas && !event.ctrlKey) return;
        event.preventDefault();
        zoom(event.deltaY < 0 ? 1.5 : 1 / 1.5, placeOf(event));
      },
      onkeydown(event) {
        const by = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
        if (!by) return;
        event.preventDefault();
        [pinned, hovered] = [inside(pinned.map((at, axis) => at + by[axis])), null];
        zoomOnPinned(1);
      },
    });
  }
  draw();
  return [
    h("div.side", {}, pictures.map(({ role, canvas, width, height }) =>
      h("figure", {}, h("figcaption", {}, capital(titles[role]), h("span.faint", {}, ` ${width}×${height}`)), canvas))),
    h("div.bar", {},
      h("button.plain", { onclick: () => zoomOnPinned(2) }, "Zoom in"),
      h("button.plain", { onclick: () => zoomOnPinned(0.5) }, "Zoom out"),
      h("button.plain", { onclick: () => zoomOnPinned(0) }, "Fit"),
      h("span.faint", {}, "Click a pixel, then scroll to zoom, drag to move, or use the arrow keys.")),
    h("div.side", {}, h("div", {}, values)),
  ];
}
