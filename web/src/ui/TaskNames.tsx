export function TaskNames({ names }: { names: string[] }) {
  return <p class={names.length > 0 ? "task-names" : "dim"}>{names.join(" ") || "none"}</p>;
}
