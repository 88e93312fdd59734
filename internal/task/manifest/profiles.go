package manifest

import (
	"maps"
	"slices"
	"strings"
)

// governed are the blocks whose ref names a profile in <block>_profiles.
var governed = []string{"identity", "authorization_proof", "authorization", "evidence"}

type profileKey struct{ block, id string }

type profile struct {
	value any
	path  string
	used  bool
}

func (c *checker) readProfiles(document node) {
	for _, block := range governed {
		ids := map[string]string{}
		for i, value := range list(document, block+"_profiles") {
			path := index("$."+block+"_profiles", i)
			c.claim(ids, str(value, "id"), path)
			c.profiles[profileKey{block: block, id: str(value, "id")}] = &profile{value: value, path: path}
			switch {
			case block == "authorization_proof":
				c.checkProof(value, path)
			case block == "evidence":
				c.checkEvidence(value, path)
			case block == "identity" && has(value, "provider_config"):
				c.failKey(path+".provider_config", "would be ignored; did you mean auth.provider_config?")
			}
			if block != "identity" {
				c.checkSettings(value, path)
			}
		}
	}
}

// checkSettings finds a task's block among a provider's settings, which take any key. One indent
// too many puts it there.
func (c *checker) checkSettings(holder any, path string) {
	for _, block := range []string{"approval", "contract", "verify"} {
		if _, misplaced := get(holder, "provider_config", block).(node); misplaced {
			c.failKey(path+".provider_config."+block, "would be ignored; did you mean a task's "+block+"?")
		}
	}
}

func (c *checker) checkProof(proof any, path string) {
	method := str(proof, "method")
	material := map[string][]string{
		"jwt":                {"public_key", "jwks_uri"},
		"detached-signature": {"public_key", "allowed_signers"},
		"certificate":        {"ca_certificate", "ca_certificate_from", "public_key"},
	}[method]
	if material == nil {
		return
	}
	if count(proof, material...) == 0 {
		c.fail(path, "the method %s needs something to trust: %s", method, strings.Join(material, " or "))
	}
	if strings.Contains(str(proof, "public_key"), "PRIVATE KEY-----") {
		c.fail(path+".public_key", "holds a private key; give the public one")
	}
	if !has(proof, "proof") {
		c.fail(path+".proof", "is required by the method %s", method)
	} else if has(proof, "proof", "value_from", "literal") {
		c.fail(path+".proof.value_from.literal", "a proof cannot be part of the manifest that it signs")
	}
}

func (c *checker) checkEvidence(evidence any, path string) {
	if str(evidence, "provider") == "ssh" && str(evidence, "payload", "format") == "json" {
		c.fail(path+".payload.format", `must be "canonical-json" for the provider ssh`)
	}
}

func (c *checker) checkRefs(holder any, path string) {
	for _, block := range governed {
		if ref := str(holder, block, "ref"); ref != "" && c.profiles[profileKey{block: block, id: ref}] == nil {
			c.fail(path+"."+block+".ref", "%s_profiles has no profile %.80q", block, ref)
		}
		c.checkSettings(get(holder, block), path+"."+block)
	}
}

// asBlock is a profile as the base of a block that refers to it.
func (p *profile) asBlock() any {
	written, _ := p.value.(node)
	block := node{"ref": written["id"]}
	maps.Copy(block, written)
	return block
}

// checkIdentity reports a problem at the profile if it has it by itself, and otherwise at path.
func (c *checker) checkIdentity(identity any, path string) {
	problems := c.identityProblems(identity)
	source := c.profiles[profileKey{block: "identity", id: str(identity, "ref")}]
	if len(problems) == 0 || source == nil {
		return
	}
	own := c.identityProblems(source.asBlock())
	for _, problem := range problems {
		at := path
		if slices.Contains(own, problem) {
			at = source.path
		}
		c.failKey(strings.TrimSuffix(at+"."+strings.TrimPrefix(problem.Path, "."), "."), problem.Message)
	}
}

// checkUnusedIdentities covers the profiles that no task completes.
func (c *checker) checkUnusedIdentities(document node) {
	for _, value := range list(document, "identity_profiles") {
		if p := c.profiles[profileKey{block: "identity", id: str(value, "id")}]; !p.used {
			c.checkIdentity(p.asBlock(), p.path)
		}
	}
}

func (c *checker) identityProblems(value any) (problems []Problem) {
	var identity Identity
	if !has(value, "provider") || holdsUnfit(value) ||
		recode(c.task.fields["identity"].withDefaults(value), &identity) != nil {
		return nil // what is wrong with it was reported
	}
	for _, check := range c.identityChecks {
		problems = append(problems, check(identity)...)
	}
	return problems
}

func holdsUnfit(value any) bool {
	if object, ok := value.(node); ok {
		return slices.ContainsFunc(slices.Collect(maps.Values(object)), holdsUnfit)
	}
	return value == unfit{} || slices.ContainsFunc(list(value), holdsUnfit)
}
