package toolchain

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/landrail/landrail/internal/base/netaddr"
	"github.com/landrail/landrail/internal/base/proc"
)

var gradleFiles = []string{"build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"}

// mavenSettings is the part of Maven's settings that the sandbox gets. Servers, with
// their passwords, have no field here. A mirror keeps its id, because Maven
// uses a cached artifact only under the id that it was fetched with.
type mavenSettings struct {
	XMLName xml.Name `xml:"settings"`
	Mirrors []struct {
		ID       string `xml:"id"`
		URL      string `xml:"url"`
		MirrorOf string `xml:"mirrorOf"`
	} `xml:"mirrors>mirror"`
	LocalRepository string `xml:"localRepository,omitempty"`
	Offline         bool   `xml:"offline,omitempty"`
}

type mavenProxy struct {
	ID       string `xml:"id"`
	Protocol string `xml:"protocol"`
	Host     string `xml:"host"`
	Port     int    `xml:"port"`
}

func readMavenSettings(host proc.Env) mavenSettings {
	var found mavenSettings
	if xml.Unmarshal([]byte(ReadText(os.DirFS(inHome(host, ".m2")), "settings.xml")), &found) != nil {
		return mavenSettings{}
	}
	for i, mirror := range found.Mirrors {
		found.Mirrors[i].URL = withoutCredentials(mirror.URL)
	}
	return found
}

// mavenFile is the copy that a sandbox gets, or nil. It names our proxy,
// because Java ignores the proxy variables.
func (s *Set) mavenFile() ([]byte, error) {
	if !s.project.has("pom.xml") {
		return nil, nil
	}
	inside := struct {
		mavenSettings
		Proxies []mavenProxy `xml:"proxies>proxy"`
	}{mavenSettings: mavenSettings{Mirrors: s.maven.Mirrors, Offline: s.maven.Offline}}
	for _, protocol := range []string{"http", "https"} {
		inside.Proxies = append(
			inside.Proxies,
			mavenProxy{ID: protocol, Protocol: protocol, Host: "127.0.0.1", Port: netaddr.ProxyPort},
		)
	}
	return xml.Marshal(inside)
}

// gradleProxy does the same for Gradle.
var gradleProxy = fmt.Sprintf(
	"GRADLE_OPTS=-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=%[1]d -Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=%[1]d",
	netaddr.ProxyPort,
)

func (p project) usesGradle() bool { return slices.ContainsFunc(gradleFiles, p.has) }

func javaChecks(d projectDir) []Check {
	switch {
	case d.has("pom.xml"):
		return testChecks(Maven, "mvn -B test")
	case d.has("gradlew"):
		return testChecks(Gradle, "./gradlew --offline test")
	case d.first(gradleFiles...) != "":
		return testChecks(Gradle, "gradle --offline test")
	default:
		return nil
	}
}

func (s *Set) mavenRegistries() (urls []string) {
	for _, mirror := range s.maven.Mirrors {
		urls = append(urls, mirror.URL)
	}
	return urls
}

func (s *Set) javaDownloads() (all []download) {
	if s.project.has("pom.xml") {
		usual := inHome(s.host, ".m2/repository")
		user := s.maven.LocalRepository
		if !filepath.IsAbs(user) {
			user = usual
		}
		all = append(all, download{name: "maven", user: user, inside: usual, variable: ""})
	}
	if s.project.usesGradle() {
		home := cmp.Or(s.host.Get("GRADLE_USER_HOME"), inHome(s.host, ".gradle"))
		for _, part := range []string{"caches/modules-2", "wrapper/dists"} {
			all = append(
				all,
				download{
					name:     "gradle-" + filepath.Base(part),
					user:     filepath.Join(home, part),
					inside:   inHome(s.host, ".gradle/"+part),
					variable: "",
				},
			)
		}
	}
	return all
}
