import { token } from "./api.js";
import { link } from "./routes.js";
import { h, patch } from "./ui/dom.js";

/** The frame around every page. @param {() => void} onSignOut */
export function shell(onSignOut) {
  const trail = h("nav", { class: "trail", "aria-label": "Breadcrumb" });
  const user = h("span", { class: "user" });
  const signOut = h("button", { type: "button", hidden: true }, "Sign out");
  const banner = h("div", { class: "banner", role: "alert" });
  const main = h("main");
  signOut.addEventListener("click", onSignOut);
  const brand = h("a", { class: "brand", href: "#/" }, h("img", { src: "icon.svg", alt: "" }), "Millrace");
  document.body.append(h("header", { class: "bar" }, brand, trail, user, signOut), banner, main);

  return {
    /** @param {HTMLElement} page */
    mount: (page) => main.replaceChildren(page),

    alert: (message = "") => patch(banner, message),

    /** @param {import("./routes.js").Route} route @param {string} [viewer] */
    describe({ pipeline }, viewer) {
      document.title = `${pipeline?.name ?? "Pipelines"} · Millrace`;
      patch(
        trail,
        h("a", { href: "#/" }, "Pipelines"),
        pipeline && [
          h("a", { href: link({ params: { namespace: pipeline.namespace } }) }, pipeline.namespace),
          h("a", { href: link({ pipeline, params: {} }), "aria-current": "page" }, pipeline.name),
        ],
      );
      patch(user, viewer);
      signOut.hidden = !token.get();
    },
  };
}
