package manifest

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

// Merge joins manifests of one version into the canonical JSON of one, which the caller validates.
func Merge(manifests ...*Manifest) ([]byte, error) {
	merged := node{"version": manifests[0].Version}
	workflows, profiles := map[string]int{}, map[profileKey][]byte{}
	for i, m := range manifests {
		if m.Version != manifests[0].Version {
			return nil, fmt.Errorf(
				"manifest 1 has version %s and manifest %d has %s; convert the older one first",
				manifests[0].Version,
				i+1,
				m.Version,
			)
		}
		for _, workflow := range list(m.document, "workflows") {
			id := str(workflow, "id")
			if first, taken := workflows[id]; taken {
				return nil, fmt.Errorf("manifests %d and %d both have a workflow %s; rename one", first+1, i+1, id)
			}
			workflows[id], merged["workflows"] = i, append(list(merged, "workflows"), workflow)
		}
		for _, block := range governed {
			for _, value := range list(m.document, block+"_profiles") {
				key, content := profileKey{block: block, id: str(value, "id")}, appendCanonical(nil, value)
				if earlier := profiles[key]; earlier == nil {
					profiles[key], merged[block+"_profiles"] = content, append(list(merged, block+"_profiles"), value)
				} else if !bytes.Equal(earlier, content) {
					return nil, fmt.Errorf(
						"manifest %d has another %s profile %s than an earlier one; rename one",
						i+1,
						block,
						key.id,
					)
				}
			}
		}
	}
	return appendCanonical(nil, merged), nil
}

// Convert gives the canonical JSON of m in version 0.2, which the caller
// validates. Flat identities become profiles that need no credential.
func (m *Manifest) Convert() ([]byte, error) {
	if m.Version == currentVersion {
		return m.Canonical, nil
	}
	c := converter{ids: map[[2]string]string{}, taken: map[profileKey]bool{}}
	if err := recode(m.document, &c.document); err != nil {
		return nil, err
	}
	c.document["version"] = currentVersion
	for _, block := range governed {
		for _, value := range list(c.document, block+"_profiles") {
			c.taken[profileKey{block: block, id: str(value, "id")}] = true
		}
	}
	for _, workflow := range list(c.document, "workflows") {
		inherited, proved := get(workflow, "identity"), has(workflow, "authorization_proof")
		c.convert(workflow, nil, false)
		for _, task := range list(workflow, "tasks") {
			c.convert(task, inherited, proved)
			c.convert(get(task, "on_failure"), inherited, proved)
		}
	}
	return appendCanonical(nil, c.document), nil
}

type converter struct {
	document node
	ids      map[[2]string]string // of the profile for a principal and run_as, or for an attestation
	taken    map[profileKey]bool
}

// convert replaces the flat identity of a workflow or task. An attestation never displaces a proof.
func (c converter) convert(value, inherited any, inheritsProof bool) {
	holder, _ := value.(node)
	flat := holder["identity"]
	delete(holder, "identity")
	if count(flat, "principal", "run_as") > 0 {
		subject := node{"kind": "unknown"}
		for _, key := range []string{"principal", "run_as"} {
			if name := cmp.Or(str(flat, key), str(inherited, key)); name != "" {
				subject[key] = name
			}
		}
		pair := [2]string{str(subject, "principal"), str(subject, "run_as")}
		holder["identity"] = c.refer("identity", pair, "converted-"+slug(cmp.Or(pair[:]...)),
			node{"provider": "none", "subject": subject, "trust": node{"level": "supervised"}})
	}
	attestation := str(flat, "attestation")
	if attestation != "" && !inheritsProof && !has(holder, "authorization_proof") {
		sum := sha256.Sum256([]byte(attestation))
		holder["authorization_proof"] = c.refer("authorization_proof", [2]string{"\x00", attestation},
			fmt.Sprintf("legacy-%s-%x", slug(attestation), sum[:5]), node{"method": "none"})
	}
}

// refer adds the profile for key once, and returns a block that refers to it.
func (c converter) refer(block string, key [2]string, wanted string, profile node) node {
	if c.ids[key] == "" {
		id := wanted
		for n := 2; c.taken[profileKey{block: block, id: id}]; n++ {
			id = fmt.Sprintf("%s-%d", wanted, n)
		}
		c.ids[key], c.taken[profileKey{block: block, id: id}], profile["id"] = id, true, id
		c.document[block+"_profiles"] = append(list(c.document, block+"_profiles"), profile)
	}
	return node{"ref": c.ids[key]}
}

func slug(s string) string {
	return fmt.Sprintf("%.32s", strings.Trim(regexp.MustCompile(`[^A-Za-z0-9]+`).ReplaceAllString(s, "-"), "-"))
}
