import { useEffect } from "preact/hooks";
import { get } from "./api";
import icon from "./icon.svg";
import { connect } from "./lab/connection";
import { LabActions, Readouts } from "./lab/Header";
import { Warnings } from "./lab/Notices";
import { PAGES } from "./pages";
import { link, route } from "./route";
import { Problem } from "./ui/Problem";
import { useLoad } from "./ui/useLoad";
import type { Site } from "./wire";

export function App() {
  const { value: site, problem } = useLoad(() => get<Site>("/api/lab/site"), []);
  useEffect(() => {
    if (site?.has_world) connect();
  }, [site]);
  if (!site) return problem ? <Problem problem={problem} /> : <p class="empty">Loading…</p>;

  const pages = PAGES.filter((page) => site.has_world || !page.needsWorld);
  const page = pages.find(({ path }) => path === route.value.path) ?? pages[0];
  return (
    <div class="app">
      <header class="masthead">
        <h1>
          <img src={icon} alt="" />
          <span>Refugium</span>
        </h1>
        <nav aria-label="Pages">
          {pages.map(({ path, title }) => (
            <a key={path} href={link(path)} aria-current={path === page?.path ? "page" : undefined}>
              {title}
            </a>
          ))}
        </nav>
        {site.has_world && <Readouts />}
        {site.has_world && <LabActions />}
      </header>
      <Warnings />
      {page && <page.Body site={site} />}
    </div>
  );
}
