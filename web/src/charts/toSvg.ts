// Converts a chart, which is HTML around stretched `svg` elements, to one flat SVG that needs no stylesheet.

const NAMESPACE = "http://www.w3.org/2000/svg";
const SHAPE_STYLES = ["opacity", "fill-opacity", "stroke-width", "stroke-linecap", "stroke-linejoin"];

type Attributes = Record<string, string | number>;

/** `figure` is laid out again as a copy with the class `exporting`, so that its size on the page does not matter. */
export function convertToSvg(figure: Element, title: string): string {
  const copy = figure.cloneNode(true) as Element;
  copy.classList.add("exporting");
  figure.after(copy);
  try {
    return new SvgWriter(copy, title).serialize();
  } finally {
    copy.remove();
  }
}

class SvgWriter {
  private readonly svg = document.createElementNS(NAMESPACE, "svg");
  private readonly origin: DOMRect;
  private readonly colorProbe = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

  constructor(root: Element, title: string) {
    this.origin = root.getBoundingClientRect();
    const [width, height] = [Math.ceil(this.origin.width), Math.ceil(this.origin.height)];
    setAttributes(this.svg, { width, height, viewBox: `0 0 ${width} ${height}` });
    this.append("title", {}, title);
    this.addElement(root);
  }

  serialize(): string {
    return `<?xml version="1.0" encoding="UTF-8"?>\n${new XMLSerializer().serializeToString(this.svg)}\n`;
  }

  private append(tag: string, attributes: Attributes, text = ""): void {
    const element = this.svg.appendChild(document.createElementNS(NAMESPACE, tag));
    setAttributes(element, attributes);
    // XML cannot hold these characters, even escaped.
    element.textContent = text.replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, " ");
  }

  private addElement(element: Element): void {
    const style = getComputedStyle(element);
    if (style.display === "none" || element instanceof SVGTitleElement) return;
    if (element instanceof SVGGeometryElement) this.addShape(element, style);
    if (element instanceof HTMLElement) this.addBox(element, style);
    for (const child of element.childNodes) {
      if (child instanceof Element) this.addElement(child);
      if (child instanceof Text) this.addText(child, element, style);
    }
  }

  private addBox(element: HTMLElement, style: CSSStyleDeclaration): void {
    const { left, top, width, height } = element.getBoundingClientRect();
    const [x, y] = [left - this.origin.left, top - this.origin.top];
    const addRectangle = (color: string, box: Attributes) => {
      const fill = this.convertColor(color);
      if (fill !== "none" && box.width !== 0 && box.height !== 0) this.append("rect", { ...box, fill });
    };
    const radius = style.borderRadius.endsWith("%") ? height : Number.parseFloat(style.borderRadius);
    addRectangle(style.backgroundColor, { x, y, width, height, rx: Math.min(radius || 0, height / 2) });
    const topWidth = Number.parseFloat(style.borderTopWidth);
    const bottomWidth = Number.parseFloat(style.borderBottomWidth);
    addRectangle(style.borderTopColor, { x, y, width, height: topWidth });
    addRectangle(style.borderBottomColor, { x, y: y + height - bottomWidth, width, height: bottomWidth });
    if (element instanceof HTMLImageElement) {
      this.append("image", { x, y, width, height, href: element.src, style: "image-rendering: pixelated" });
    }
  }

  /** Coordinates are transformed here, since many editors ignore `vector-effect` and would stretch the strokes. */
  private addShape(shape: SVGGeometryElement, style: CSSStyleDeclaration): void {
    const matrix = shape.getScreenCTM() ?? new DOMMatrix();
    const transform = (x: number, y: number) => {
      const point = new DOMPoint(x, y).matrixTransform(matrix);
      return [round(point.x - this.origin.left), round(point.y - this.origin.top)] as const;
    };
    const paint: Attributes = {
      fill: this.convertColor(style.fill),
      stroke: this.convertColor(style.stroke),
    };
    for (const name of SHAPE_STYLES) paint[name] = style.getPropertyValue(name);
    if (shape instanceof SVGPathElement) {
      // The charts' paths have only absolute, straight segments.
      const d = (shape.getAttribute("d") ?? "").replace(/([-\d.e]+),([-\d.e]+)/g, (_, x, y) =>
        transform(Number(x), Number(y)).join(),
      );
      this.append("path", { d, ...paint });
    } else if (shape instanceof SVGLineElement) {
      const [x1, y1] = transform(shape.x1.baseVal.value, shape.y1.baseVal.value);
      const [x2, y2] = transform(shape.x2.baseVal.value, shape.y2.baseVal.value);
      this.append("line", { x1, y1, x2, y2, ...paint });
    } else {
      const box = shape.getBBox();
      const [x, y] = transform(box.x, box.y);
      const [width, height] = [box.width * matrix.a, box.height * matrix.d];
      const rx = shape instanceof SVGRectElement ? 0 : width / 2;
      this.append("rect", { x, y, width, height, rx, "shape-rendering": style.shapeRendering, ...paint });
    }
  }

  private addText(node: Text, parent: Element, style: CSSStyleDeclaration): void {
    const range = document.createRange();
    range.selectNode(node);
    const isWrapped = range.getClientRects().length > 1 && style.whiteSpace !== "nowrap";
    for (const match of node.data.matchAll(isWrapped ? /\S+/g : /\S(.*\S)?/gs)) {
      range.setStart(node, match.index);
      range.setEnd(node, match.index + match[0].length);
      const box = range.getBoundingClientRect();
      let text = style.textTransform === "uppercase" ? match[0].toUpperCase() : match[0];
      if (style.overflowX === "hidden" && parent.scrollWidth > parent.clientWidth) {
        const visibleLength = Math.floor((text.length * parent.clientWidth) / parent.scrollWidth);
        text = `${text.slice(0, Math.max(visibleLength - 1, 0))}…`;
      }
      const attributes = {
        x: box.left - this.origin.left,
        // The baseline of the fonts of `.exporting`.
        y: box.top + box.height * 0.79 - this.origin.top,
        fill: this.convertColor(parent instanceof SVGElement ? style.fill : style.color),
        "font-family": style.fontFamily,
        "font-size": style.fontSize,
        "font-weight": style.fontWeight,
        "letter-spacing": style.letterSpacing,
      };
      this.append("text", attributes, text);
    }
  }

  /** Any CSS colour as `rgb()` or `rgba()`, which every SVG reader knows. */
  private convertColor(color: string): string {
    if (color === "none" || color === "rgba(0, 0, 0, 0)") return "none";
    if (color.startsWith("rgb") || !this.colorProbe) return color;
    this.colorProbe.clearRect(0, 0, 1, 1);
    this.colorProbe.fillStyle = color;
    this.colorProbe.fillRect(0, 0, 1, 1);
    return `rgb(${this.colorProbe.getImageData(0, 0, 1, 1).data.slice(0, 3).join(", ")})`;
  }
}

const round = (value: number) => Math.round(value * 100) / 100;

function setAttributes(element: Element, attributes: Attributes): void {
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, String(typeof value === "number" ? round(value) : value));
  }
}
