/** Beyond this many words, stripes would be thinner than a pixel. */
const MOST_STRIPES = 64;

/** A genome at a glance: equal words get equal stripes, so relatives look alike. */
export function Barcode({ words }: { words: number[] }) {
  return (
    <svg class="barcode" viewBox={`0 0 ${MOST_STRIPES} 1`} preserveAspectRatio="none" aria-hidden="true">
      {words.slice(0, MOST_STRIPES).map((word, address) => (
        <rect key={address} x={address} width="0.8" height="1" fill={stripe(word)} />
      ))}
    </svg>
  );
}

function stripe(word: number): string {
  const mixed = Math.imul(word ^ (word >>> 19), 0x9e3779b1) >>> 16;
  return `oklch(${0.45 + (mixed % 5) * 0.09} 0.1 ${(mixed >> 3) % 360})`;
}
