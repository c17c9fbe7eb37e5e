package report

import (
	"net/url"
	"slices"
	"strings"

	"github.com/testguard/testguard/docs"
	"github.com/testguard/testguard/internal/finding"
)

// maxSARIFResults is the most that GitHub's code scanning shows from one run.
const maxSARIFResults = 5000

// The parts of SARIF 2.1.0 that guard writes.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Results []sarifResult `json:"results"`
	}
	sarifRule struct {
		ID               finding.Rule `json:"id"`
		ShortDescription sarifText    `json:"shortDescription"`
		FullDescription  sarifText    `json:"fullDescription"`
		Help             sarifText    `json:"help"`
	}
	sarifResult struct {
		RuleID              finding.Rule      `json:"ruleId"`
		RuleIndex           int               `json:"ruleIndex"`
		Level               string            `json:"level"`
		Message             sarifText         `json:"message"`
		Locations           [1]sarifLocation  `json:"locations"`
		PartialFingerprints map[string]string `json:"partialFingerprints"`
		Properties          struct {
			Tier finding.Tier `json:"tier,omitempty"`
		} `json:"properties,omitzero"`
	}
	sarifLocation struct {
		PhysicalLocation struct {
			ArtifactLocation struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
)

func (r Report) sarif() sarifLog {
	run := sarifRun{Results: []sarifResult{}}
	driver := &run.Tool.Driver
	driver.Name = "guard"
	for _, rule := range finding.Rules {
		paragraph, _, _ := strings.Cut(docs.Section(rule), "\n\n")
		full := strings.Join(strings.Fields(paragraph), " ")
		if end := strings.LastIndex(full, ". "); end >= 0 && strings.HasSuffix(full, ":") { // That sentence leads into an example.
			full = full[:end+1]
		}
		driver.Rules = append(driver.Rules, sarifRule{rule, sarifText{docs.Summary(rule)}, sarifText{full}, sarifText{docs.Section(rule)}})
	}
	// In a SARIF message, brackets make a link and braces a placeholder.
	literal := strings.NewReplacer("[", `\[`, "]", `\]`, "{", "{{", "}", "}}")
	entries := r.entries()
	fingerprints := distinctFingerprints(entries)
	for i, f := range entries[:min(len(entries), maxSARIFResults)] {
		result := sarifResult{
			RuleID: f.Rule, RuleIndex: slices.Index(finding.Rules, f.Rule),
			Level:               [...]string{"error", "warning", "note"}[r.urgency(f)],
			Message:             sarifText{literal.Replace(f.details())},
			PartialFingerprints: map[string]string{"guard/v1": fingerprints[i]},
		}
		result.Properties.Tier = f.Tier
		place := &result.Locations[0].PhysicalLocation
		place.ArtifactLocation.URI, place.Region.StartLine = (&url.URL{Path: f.Path}).String(), max(f.Line, 1)
		run.Results = append(run.Results, result)
	}
	return sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}}
}
