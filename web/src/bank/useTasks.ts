import { get } from "../api";
import { useLoad } from "../ui/useLoad";
import type { Species, SpeciesTasks } from "../wire";

/** Loads the tasks of each species by id. The value is absent unless `habitat` has logic tasks. */
export function useTasks(habitat: string, species: Species[]) {
  const ids = species.map(({ id }) => id).join();
  return useLoad(
    async () => (await get<SpeciesTasks>("/api/lab/tasks", { habitat, species: ids })).tasks,
    [habitat, ids],
  );
}
