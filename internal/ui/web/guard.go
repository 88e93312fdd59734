package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"html/template"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/landrail/landrail/internal/app/webaddress"
	"github.com/landrail/landrail/internal/base/peer"
	"github.com/landrail/landrail/internal/store/journal"
)

const (
	cookieName = "landrail-session"
	enterPath  = "/enter"
	spentLink  = "This link has been used or has expired"

	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; " +
		"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

// Link returns the address that signs a browser in with a token, and then shows a run, or the inbox if run is "".
func Link(origin, token, run string) string {
	query := url.Values{"token": {token}}
	if run != "" {
		query.Set("run", run)
	}
	return origin + enterPath + "?" + query.Encode()
}

// guard lets through only what a signed-in browser asks for on behalf of this server's own pages.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Cache-Control", "no-store")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("X-Frame-Options", "DENY")
		// No other site learns the host's name. With no-referrer, a browser would not name the origin of our own forms.
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		switch {
		case !atPlainAddress(r) && !equalSecrets(hostName(r), s.Host):
			http.Error(w, "Open the link that `landrail web` prints.", http.StatusMisdirectedRequest)
		case r.Method == http.MethodGet && r.URL.Path == enterPath:
			s.enter(w, r)
		case atPlainAddress(r) && peer.IsBrowser(r):
			http.Error(w, "Open the link that `landrail web` prints.", http.StatusMisdirectedRequest)
		case !fromOwnPage(r):
			s.doorstep(w, http.StatusForbidden, doorstep{Title: "Another site cannot open this page"})
		case !s.signedIn(r):
			s.doorstep(w, http.StatusUnauthorized, doorstep{Title: "This browser is not signed in"})
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// hostName leaves out the port, since a forwarded port may have another number.
func hostName(r *http.Request) string { return strings.ToLower((&url.URL{Host: r.Host}).Hostname()) }

// atPlainAddress reports whether a request names the address for scripts. A browser gets
// no cookie and no page there, because it would send that cookie to every server on the loopback.
func atPlainAddress(r *http.Request) bool { return hostName(r) == webaddress.PlainHost }

// sessionFor returns the value that the cookie must have at a request's host.
func (s *Server) sessionFor(r *http.Request) string {
	if atPlainAddress(r) {
		return s.plainSession
	}
	return s.session
}

// fromOwnPage reports whether one of our pages, or the person in the address bar, made the request.
// Reading is held to this too. Another port of the same host is the same site, but not the same origin.
func fromOwnPage(r *http.Request) bool {
	origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		return origin == "http://"+r.Host && (site == "" || site == "same-origin")
	}
	return (origin == "" || origin == "http://"+r.Host) && (site == "" || site == "same-origin" || site == "none")
}

// signedIn looks at every cookie of the name, so that a planted one cannot shut the person out.
func (s *Server) signedIn(r *http.Request) bool {
	return slices.ContainsFunc(r.CookiesNamed(cookieName), func(cookie *http.Cookie) bool {
		return equalSecrets(cookie.Value, s.sessionFor(r))
	})
}

func equalSecrets(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

// enter exchanges a link's token for the cookie. A browser that is signed in may use a spent link again.
func (s *Server) enter(w http.ResponseWriter, r *http.Request) {
	if peer.IsAnotherUser(r) {
		s.doorstep(w, http.StatusForbidden, doorstep{Title: "This link is for another user of this machine"})
		return
	}
	if atPlainAddress(r) && peer.IsBrowser(r) {
		s.sendOn(w, r)
		return
	}
	if !s.Redeem(r.URL.Query().Get("token")) && (!s.signedIn(r) || !fromOwnPage(r)) {
		s.doorstep(w, http.StatusUnauthorized, doorstep{Title: spentLink})
		return
	}
	// Without a Domain, the cookie goes to this host name alone.
	http.SetCookie(w, &http.Cookie{
		Name: cookieName, Value: s.sessionFor(r), Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode,
	})
	to := "/"
	if id := r.URL.Query().Get("run"); journal.RunIndex.Has(id) {
		to = "/runs/" + url.PathEscape(id)
	}
	if fromOwnPage(r) {
		http.Redirect(w, r, to, http.StatusSeeOther)
		return
	}
	// After a click on another site, such as a terminal in a browser, a redirect would not carry the cookie.
	s.doorstep(w, http.StatusOK, doorstep{Title: "Signing in", Onward: to})
}

// sendOn takes a browser from the plain address to the private name, which only a good link reveals.
func (s *Server) sendOn(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	if !s.Unused(query.Get("token")) {
		s.doorstep(w, http.StatusUnauthorized, doorstep{Title: spentLink})
		return
	}
	origin := "http://" + net.JoinHostPort(s.Host, (&url.URL{Host: r.Host}).Port())
	http.Redirect(w, r, Link(origin, query.Get("token"), query.Get("run")), http.StatusSeeOther)
}

// A doorstep is the page for a browser that may not load anything else, so it holds its own style sheet.
type doorstep struct {
	Title string
	// Onward is where a browser goes that has just signed in.
	Onward string
	Style  template.CSS
}

func (s *Server) doorstep(w http.ResponseWriter, status int, page doorstep) {
	page.Style = template.CSS(styles("base.css"))
	digest := sha256.Sum256([]byte(page.Style))
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'sha256-"+
		base64.StdEncoding.EncodeToString(digest[:])+"'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = s.templates.ExecuteTemplate(w, "doorstep", page) // the browser has gone
}
